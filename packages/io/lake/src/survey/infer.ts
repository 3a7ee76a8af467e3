import { TIMESTAMPTZ } from '@cadastre/contract/columns';
import { parserOf } from '@cadastre/contract/values';
import { significantDigits } from '@cadastre/core/floats';

const DAY = '\\d{4}-\\d\\d-\\d\\d';
const TIME = `${DAY}[ T]\\d\\d:\\d\\d(:\\d\\d(\\.\\d{1,6})?)?`;

/** Significant digits beyond this do not survive in a double. */
const MOST_DOUBLE_DIGITS = 17;

/**
 * The types that text can be given without loss, narrowest first, each with the pattern of its values.
 * Leading zeros and signs rule numbers out: `007` and `+4420` are identifiers.
 */
export const LOSSLESS: readonly { readonly type: string; readonly pattern: string }[] = [
  { type: 'BIGINT', pattern: '0|-?[1-9]\\d{0,18}' },
  { type: 'DOUBLE', pattern: '-?(0|[1-9]\\d{0,14})(\\.\\d+)?([eE][+-]\\d\\d?)?' },
  { type: 'BOOLEAN', pattern: 'true|false|TRUE|FALSE|True|False' },
  { type: 'DATE', pattern: DAY },
  { type: 'TIMESTAMP', pattern: `${DAY}|${TIME}` },
  { type: TIMESTAMPTZ, pattern: `${DAY}[ T]\\d\\d:\\d\\d:\\d\\d(\\.\\d{1,6})?(Z|[+-]\\d\\d(:?\\d\\d)?)` },
];

const TESTS = new Map(
  LOSSLESS.map(({ type, pattern }) => [type, { pattern: new RegExp(`^(?:${pattern})$`), parse: parserOf(type) }]),
);

export function fits(type: string, text: string): boolean {
  const test = TESTS.get(type);
  const value = test?.pattern.test(text) ? test.parse(text) : undefined;
  if (value === undefined) return false;
  if (type === 'BIGINT') return BigInt.asIntN(64, BigInt(value)) === value;
  return type !== 'DOUBLE' || significantDigits(text).length <= MOST_DOUBLE_DIGITS;
}
