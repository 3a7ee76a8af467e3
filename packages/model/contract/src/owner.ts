// Apart from the contract's schema, so that a command can use it without loading zod.

/** The owner in a contract whose document names none. */
export const NO_OWNER = 'unknown';

/** A table's owner is the one that its contract names, or else the one that it was scanned with. */
export function ownerOf(
  contract?: { readonly owner: string },
  entry?: { readonly owner: string | null },
): string | null {
  return contract && contract.owner !== NO_OWNER ? contract.owner : (entry?.owner ?? null);
}
