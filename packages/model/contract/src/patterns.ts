import type { FORMATS } from './contract.ts';

const OCTET = '(25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)';

/** The shape of each format, loose enough to let every valid value through. */
export const FORMAT_PATTERNS: Record<(typeof FORMATS)[number], string> = {
  email: '^[^@\\s]+@[^@\\s]+\\.[^@\\s]+$',
  uuid: '^[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}$',
  uri: '^[a-zA-Z][a-zA-Z0-9+.-]*:.+$',
  ipv4: `^(${OCTET}\\.){3}${OCTET}$`,
  ipv6: '^([0-9a-fA-F]{0,4}:){2,8}([0-9a-fA-F]{0,4}|[\\d.]{7,15})$',
};

/** A contract's pattern in JavaScript. Flags lead it, as in `(?i)`. Throws if it is not a regular expression. */
export function compiled(pattern: string): RegExp {
  const [lead = '', flags = ''] = /^\(\?([ims]+)\)/.exec(pattern) ?? [];
  const source = pattern.slice(lead.length).replaceAll('(?P<', '(?<');
  try {
    return new RegExp(source, `${flags}u`);
  } catch {
    // Unicode mode refuses needless escapes, such as `\-`, that other engines take.
    return new RegExp(source, flags);
  }
}
