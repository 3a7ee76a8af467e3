import { isDictionary, type Scalar } from '@cadastre/core/json';
import { DAY, parseNumber, parseTime } from './constants.ts';

export type AttributeType = 'text' | 'number' | 'time' | 'boolean' | 'checksums';

export type Attributes = Readonly<Record<string, AttributeType>>;

const COMMON = { name: 'text', namespace: 'text', creator: 'text', created_timestamp: 'time' } as const;
const UPDATED = { updated_by: 'text', updated_timestamp: 'time' } as const;

/** The single words that are not metadata keys. */
export const ATTRIBUTES = {
  files: {
    ...COMMON,
    ...UPDATED,
    id: 'text',
    fid: 'text',
    size: 'number',
    retired: 'boolean',
    retired_by: 'text',
    retired_timestamp: 'time',
    checksums: 'checksums',
  },
  datasets: {
    ...COMMON,
    ...UPDATED,
    description: 'text',
    frozen: 'boolean',
    monotonic: 'boolean',
    file_count: 'number',
    parent_name: 'text',
    parent_namespace: 'text',
  },
  queries: { ...COMMON, description: 'text', source: 'text' },
} as const satisfies Record<string, Attributes>;

/** A metadata key of files as a query has to spell it. */
export function keyText(key: string): string {
  const isPlain = /^[A-Za-z_]\w*(\.\w+)*$/.test(key) && !Object.hasOwn(ATTRIBUTES.files, key);
  return isPlain ? key : `\`${key.replaceAll('`', '``')}\``;
}

export const EXPECTED: Record<AttributeType, string> = {
  text: 'text, in quotes',
  number: 'a number',
  time: 'a time, such as "2024-01-31" or "2024-01-31 12:00"',
  boolean: 'true or false',
  checksums: 'a whole dictionary as text, such as "{}"',
};

/** The canonical text of a file's checksums, by which they are stored and compared. */
export function checksumsText(checksums: object): string {
  const entries = Object.entries(checksums);
  return JSON.stringify(
    entries.length < 2 ? checksums : Object.fromEntries(entries.sort(([a], [b]) => (a < b ? -1 : 1))),
  );
}

function timeOf(text: string, now: number): number | undefined {
  const days = ['yesterday', 'today', 'tomorrow'].indexOf(text.toLowerCase());
  if (days >= 0) return (Math.floor(now / DAY) + days - 1) * DAY;
  return text.toLowerCase() === 'now' ? now : parseTime(text);
}

/** A constant as a value of an attribute's type. Only text is converted. */
export function converted(value: Scalar, type: AttributeType, now: number): Scalar | undefined {
  if (typeof value === 'boolean') return type === 'boolean' ? value : undefined;
  if (typeof value !== 'string') return type === 'number' || type === 'time' ? value : undefined;
  switch (type) {
    case 'text':
      return value;
    case 'number':
      return parseNumber(value.trim());
    case 'time':
      return timeOf(value, now);
    case 'boolean':
      return /^(t|true|y|yes|on|1)$/i.test(value) || (/^(f|false|n|no|off|0)$/i.test(value) ? false : undefined);
    case 'checksums':
      try {
        const parsed: unknown = JSON.parse(value);
        return isDictionary(parsed) ? checksumsText(parsed) : undefined;
      } catch {
        return undefined;
      }
  }
}
