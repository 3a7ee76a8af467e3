/** The parts of a name as Node gives it: one a line, the widest first, escaped as in RFC 4514. */
const partsOf = (subject: string | undefined): string[] => subject?.split('\n') ?? [];

function unescaped(part: string): string {
  return part.replace(/((?:\\[\da-f]{2})+)|\\(.)/gi, (_, bytes: string | undefined, character: string) =>
    bytes ? Buffer.from(bytes.replaceAll('\\', ''), 'hex').toString() : character,
  );
}

function canonical(parts: readonly string[]): string {
  const typeOf = (_: string, type: string): string => `${type.toLowerCase().replace(/^(e|email)$/, 'emailaddress')}=`;
  return JSON.stringify(parts.map((part) => part.replace(/^\s*([\w.]+)\s*=\s*/, typeOf)).sort());
}

/** As RFC 4514 writes it: `CN=Analyst,O=Lab`. */
export function nameText(subject: string | undefined): string {
  return partsOf(subject).reverse().join(',');
}

/** Whether a stored name, `CN=Analyst,O=Lab` or `/O=Lab/CN=Analyst`, has exactly the subject's parts, in any order. */
export function isSameName(stored: string, subject: string | undefined): boolean {
  const parts = stored.startsWith('/')
    ? stored.slice(1).split(/\/(?=[\w.]+=)/)
    : (stored.match(/(?:\\.|[^,\\])+/g) ?? []).map(unescaped);
  return parts.length > 0 && canonical(parts) === canonical(partsOf(subject).map(unescaped));
}
