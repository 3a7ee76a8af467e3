import { kindOf, TIMESTAMPTZ } from '@cadastre/contract/columns';
import { canonical, type Value } from '@cadastre/contract/values';

const CALENDAR_KEY = /(^|_)(month|week|day|hour|minute|mm|dd|hh|hr)$/i;

const INTEGER_BITS = new Map(Object.entries({ TINYINT: 8, SMALLINT: 16, INTEGER: 32, BIGINT: 64, HUGEINT: 128 }));

function isInRange(type: string, text: string): boolean {
  const [bits, value] = [INTEGER_BITS.get(type.replace(/^U/, '')) ?? 128, BigInt(text)];
  return (type.startsWith('U') ? BigInt.asUintN(bits, value) : BigInt.asIntN(bits, value)) === value;
}

/** Other spellings of a date or a time, as ISO 8601 has them. */
function asIso(type: string, text: string): string {
  const iso = text
    .replace(/^(\d{4})(\d\d)(\d\d)$/, '$1-$2-$3')
    .replace(/(?<=:\d\d(?:\.\d+)?) ?UTC$/, 'Z')
    .replace(/(?<=:\d\d(?:\.\d+)?) (?=[+-]\d)/, '');
  return type === 'DATE' ? iso.replace(/[ T]00:00(:00(\.0+)?)?$/, '') : iso;
}

/** The one spelling of a path's value in its key's type, or `undefined` if it is not exactly a value of that type. */
export function keyValue(type: string, text: Value): Value | undefined {
  if (text === null) return null;
  // A query asks this of every folder at the top of its table.
  if (type === 'BIGINT' && /^[1-9]\d{0,17}$/.test(text)) return text;
  const kind = kindOf(type);
  const value = canonical(type, kind === 'date' || kind === 'timestamp' ? asIso(type, text) : text);
  if (value === undefined) return /^null$/i.test(text) ? null : undefined;
  return kind !== 'integer' || isInRange(type, value) ? value : undefined;
}

const TIME = '\\d{4}-\\d\\d-\\d\\d[ T]\\d\\d:\\d\\d(:\\d\\d(\\.\\d{1,9})?)?';
const NAIVE = new RegExp(`^(\\d{4}-\\d\\d-\\d\\d|${TIME})$`);

/** Narrowest first. Leading zeros and signs rule numbers out: `007` and `+4420` are identifiers, and `1e3` may be one. */
const SPELLINGS = Object.entries({
  BIGINT: /^(0|-?[1-9]\d*)$/,
  DOUBLE: /^-?(0|[1-9]\d{0,14})((\.\d+)?([eE][+-]\d\d?)?|\.\d+E\d\d?)$/,
  BOOLEAN: /^(true|false|TRUE|FALSE|True|False)$/,
  DATE: /^\d{4}-\d\d-\d\d$/,
  TIMESTAMP: NAIVE,
  TIMESTAMP_NS: NAIVE,
  [TIMESTAMPTZ]: new RegExp(`^${TIME}(Z| ?UTC| ?[+-]\\d\\d(:?\\d\\d)?)$`),
});

function isExact(type: string, text: string): boolean {
  if (keyValue(type, text) === undefined) return false;
  if (type === 'TIMESTAMP_NS') return text > '1678' && text < '2262';
  // `version=1.10` is not `version=1.1`, and a double keeps 17 digits.
  return (
    type !== 'DOUBLE' || (!/\.\d+0$/.test(text) && text.replace(/e.*|\D/gi, '').replace(/^0+|0+$/g, '').length <= 17)
  );
}

/** The type that all of a key's values have without loss. */
export function inferKeyType(name: string, values: readonly string[]): string {
  if (values.length === 0) return 'VARCHAR';
  // In `month=06` the zero is padding. In `branch=06` it may be part of the name.
  if (CALENDAR_KEY.test(name) && values.every((value) => /^\d\d?$/.test(value))) return 'BIGINT';
  const found = SPELLINGS.find(([type, pattern]) => values.every((text) => pattern.test(text) && isExact(type, text)));
  return found?.[0] ?? 'VARCHAR';
}
