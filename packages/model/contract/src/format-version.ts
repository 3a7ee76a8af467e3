import { InputError, messageOf } from '@cadastre/core/errors';

export const FORMAT_VERSION = 1;

/** Parses a JSON file that Cadastre wrote, refusing one that is damaged or comes from a later release. */
export function parseStored(text: string, file: string, remedy: string): { formatVersion: number } {
  let stored: { formatVersion?: unknown } | null;
  try {
    stored = JSON.parse(text);
  } catch (error) {
    throw new InputError(`${file} is damaged: ${messageOf(error)}. ${remedy}`);
  }
  const version = stored?.formatVersion;
  if (typeof version !== 'number') throw new InputError(`${file} has no formatVersion. ${remedy}`);
  if (version > FORMAT_VERSION) {
    throw new InputError(
      `${file} has format version ${version}, and this Cadastre reads up to ${FORMAT_VERSION}. Upgrade Cadastre.`,
    );
  }
  return stored as { formatVersion: number };
}
