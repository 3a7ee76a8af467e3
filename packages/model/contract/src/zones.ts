/** A time zone's name as the zone database spells it, or `undefined` if it is not one. */
export function zoneNamed(name: string): string | undefined {
  // Loading the zone data takes 20 ms.
  if (/^(Etc\/)?UTC$/i.test(name)) return 'UTC';
  // Newer versions of Node take offsets too, and a contract has to read alike on all.
  if (!/^[a-z]/i.test(name)) return undefined;
  try {
    return new Intl.DateTimeFormat('en', { timeZone: name }).resolvedOptions().timeZone;
  } catch {
    return undefined;
  }
}
