import { isInteger, LosslessNumber, parse, stringify } from 'lossless-json';

/** Parses JSON, giving a `bigint` for each integer that a double cannot hold. */
export function parseExact(text: string): unknown {
  return parse(text, null, (digits) =>
    isInteger(digits) && !Number.isSafeInteger(Number(digits)) ? BigInt(digits) : Number(digits),
  );
}

/** Writes JSON with every digit of a `bigint`. */
export function stringifyExact(value: unknown, indent?: number): string {
  return stringify(value, undefined, indent) ?? 'null';
}

/** A decimal that `stringifyExact` writes as a number with these very digits. */
export function exactNumber(digits: string): { toString(): string } {
  return new LosslessNumber(digits);
}

export function isExactNumber(value: unknown): boolean {
  return value instanceof LosslessNumber;
}
