import { InputError } from '@cadastre/core/errors';
import { isExactNumber, jsonText } from '@cadastre/core/json';
import { byteSize } from '@cadastre/core/text';

/** Of the items of one result, as JSON. It is about 16,000 tokens, which the common clients take whole. */
export const MOST_BYTES = 64_000;

/** Clients read JSON's numbers as doubles, so decimals, and integers past 2^53, are given as text. */
export function portable(value: unknown): unknown {
  if (typeof value === 'bigint') return Number.isSafeInteger(Number(value)) ? Number(value) : String(value);
  if (isExactNumber(value)) return String(value);
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map(portable);
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, portable(item)]));
}

/** Takes items until there are enough, or until they would be too long. */
export class BoundedList<T> {
  readonly items: T[] = [];
  /** An item was left out. */
  truncated = false;
  private bytes = 0;

  /** `advice` is the fix for a first item that is too long by itself. */
  constructor(
    private readonly limit: number,
    private readonly advice = 'Use the command line for it',
    private readonly mostBytes = MOST_BYTES,
  ) {}

  /** False once an item does not fit. */
  add(item: T): boolean {
    this.bytes += Buffer.byteLength(jsonText(item)) + 1;
    if (this.items.length === 0 && this.bytes > this.mostBytes)
      throw new InputError(`One item of the result is past the limit of ${byteSize(this.mostBytes)}. ${this.advice}.`);
    this.truncated ||= this.items.length >= this.limit || this.bytes > this.mostBytes;
    if (!this.truncated) this.items.push(item);
    return !this.truncated;
  }
}

export interface Paging {
  readonly limit: number;
  readonly offset?: number;
}

/** A part of a list. `nextOffset` is null at its end. */
export function pageOf<T>(all: readonly T[], { limit, offset = 0 }: Paging, mostBytes?: number) {
  const page = new BoundedList<T>(limit, undefined, mostBytes);
  all.slice(offset, offset + limit + 1).every((item) => page.add(item));
  return { items: page.items, total: all.length, nextOffset: page.truncated ? offset + page.items.length : null };
}
