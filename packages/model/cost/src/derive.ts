// biome-ignore lint/correctness/noNodejsModules: a hash is no I/O, and the platform's MD5 is the one to trust
import { createHash } from 'node:crypto';
import { decimalOf, kindOf } from '@cadastre/contract/columns';
import { NANOS_PER_DAY, parserOf, scaledText, timeText, type Value } from '@cadastre/contract/values';
import { icebergValue } from './iceberg-transforms.ts';
import type { KeyColumn, Period } from './key.ts';
import { ANYTHING, type Comparison, type Leaf, type Predicate } from './predicate.ts';

type Derivation = NonNullable<KeyColumn['derived']>;

/** Buckets are stored in paths, so these numbers can never change. The product of two residues fits a BIGINT. */
export const HASH_MODULUS = 2_147_483_647n;
export const HASH_MULTIPLIER = 1_327_217_885n;

const UUID = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/i;

function hashOf(type: string, text: string): bigint | undefined {
  if (kindOf(type) === 'integer') {
    const value = parserOf(type)(text) as bigint | undefined;
    if (value === undefined) return undefined;
    return ((((value % HASH_MODULUS) + HASH_MODULUS) % HASH_MODULUS) * HASH_MULTIPLIER) % HASH_MODULUS;
  }
  if (type === 'UUID' && !UUID.test(text)) return undefined;
  const digest = createHash('md5').update(type === 'UUID' ? text.toLowerCase() : text);
  return BigInt(digest.digest().readUInt32BE());
}

function periodOf(period: Period, nanos: bigint): string | undefined {
  const text = timeText(nanos);
  if (period === 'year') return text && String(Number(text.slice(0, 4)));
  return text?.slice(0, period === 'month' ? 7 : 10);
}

/** The derived value of a source value, or `undefined` for text that is not of the source's type. */
export function derivedValue({ source, transform }: Derivation, value: Value): Value | undefined {
  if (value === null) return null;
  if (typeof transform === 'object') return icebergValue(transform, source, value);
  if (typeof transform === 'number') {
    const hash = hashOf(source.type, value);
    return hash === undefined ? undefined : String(hash % BigInt(transform));
  }
  const nanos = parserOf(source.type)(value) as bigint | undefined;
  return nanos === undefined ? undefined : periodOf(transform, nanos);
}

/** A condition on a derived column that holds wherever a condition on its source does. */
export function projected(leaf: Leaf, column: string, derivation: Derivation): Predicate {
  if (leaf.kind !== 'compare') return { kind: leaf.kind, column };
  const compare = (op: Comparison, value: Value | undefined): Predicate =>
    typeof value === 'string' ? { kind: 'compare', column, op, value } : ANYTHING;
  if (leaf.op === '=') return compare('=', derivedValue(derivation, leaf.value));
  const { source, transform } = derivation;
  if (leaf.op === '!=' || typeof transform === 'number') return { kind: 'not-null', column };
  if (typeof transform === 'object' && transform.kind === 'bucket') return { kind: 'not-null', column };
  const op = leaf.op.startsWith('<') ? '<=' : '>=';
  const value = parserOf(source.type)(leaf.value);
  if (typeof value !== 'bigint') return compare(op, derivedValue(derivation, leaf.value));
  // Before 1 March is at most the last instant of February, so March is not read.
  const step = source.type === 'DATE' ? NANOS_PER_DAY : 1n;
  const bound = value + { '<': -step, '<=': 0n, '>=': 0n, '>': step }[leaf.op];
  if (typeof transform === 'string') return compare(op, periodOf(transform, bound));
  if (transform.kind === 'hour') return compare(op, timeText(bound)?.slice(0, 13));
  return compare(op, icebergValue(transform, source, scaledText(bound, decimalOf(source.type)?.scale ?? 0)));
}
