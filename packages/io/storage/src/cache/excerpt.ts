import type { Storage } from '../storage.ts';

/** A smaller object takes about as long to fetch whole as a second request does. */
export const LEAST_EXCERPTED_BYTES = 1_000_000;

/** The end is exclusive. */
export interface ByteRange {
  readonly start: number;
  readonly end: number;
}

/** A file that can stand in for an object in one query: a head, some of the object's ranges with no gaps, and a tail. */
export interface Excerpt {
  /** In order, and not overlapping. */
  readonly ranges: readonly ByteRange[];
  /** Among an object's excerpts with the same variant, one that has more ranges can stand in for one that has fewer. */
  readonly variant: string;
  readonly head: Uint8Array;
  /** `places` has, by its start, where each range is in the file. They may be those of a wider excerpt of this variant. */
  tail(footer: Buffer, places: ReadonlyMap<number, number>): Uint8Array;
}

/** Tells which parts of an object a query needs, for a file format whose footer says where they are. */
export interface Excerpter {
  /** Throws `UnreadableError` if the object has none. */
  footerOf(reader: Pick<Storage, 'read' | 'readAheadBytes'>, bytes: number): Promise<Buffer>;
  /** With none, the object is fetched whole. */
  excerptOf(footer: Buffer, bytes: number): Excerpt | undefined;
}
