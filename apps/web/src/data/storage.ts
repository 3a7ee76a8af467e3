/** A browser that blocks storage throws at any use of it. */
export function stored(use: () => string | null | undefined): string | undefined {
  try {
    return use() ?? undefined;
  } catch {
    return undefined;
  }
}
