import { at, sum } from '@cadastre/core/collections';
import type { ByteRange } from './excerpt.ts';

/** An answer is held in memory, and one that breaks off is asked for again. */
const REQUEST_BYTES = 4_000_000;
/** A longer gap takes more time to fetch than another request does. */
const LONGEST_GAP = 1_000_000;
/** How much may be fetched in vain to save requests, as a share of what is needed. */
const SPARE_SHARE = 0.2;

/** A range of an object, and where it begins in an excerpt. */
export interface Placed extends ByteRange {
  readonly place: number;
}

export const bytesIn = (ranges: readonly ByteRange[]): number => sum(ranges, ({ start, end }) => end - start);

/** Lays ranges end to end. */
export function placed(ranges: readonly ByteRange[], first: number): Placed[] {
  let next = first;
  return ranges.map(({ start, end }) => {
    next += end - start;
    return { start, end, place: next - (end - start) };
  });
}

/** Cuts ranges into pieces that each fit in one request. */
export function inPieces(ranges: readonly Placed[]): Placed[] {
  return ranges.flatMap(({ start, end, place }) =>
    Array.from({ length: Math.ceil((end - start) / REQUEST_BYTES) }, (_, i) => ({
      start: start + i * REQUEST_BYTES,
      end: Math.min(end, start + (i + 1) * REQUEST_BYTES),
      place: place + i * REQUEST_BYTES,
    })),
  );
}

/** Groups pieces that are in order into requests, which span the shortest gaps between them. */
export function requestsFor(pieces: readonly Placed[]): Placed[][] {
  const gaps = pieces.slice(1).map(({ start }, i) => ({ before: i + 1, bytes: start - at(pieces, i).end }));
  const spanned = new Set<number>();
  let spare = SPARE_SHARE * bytesIn(pieces);
  for (const { before, bytes } of gaps.sort((a, b) => a.bytes - b.bytes)) {
    spare -= bytes;
    if (spare < 0 || bytes > LONGEST_GAP) break;
    spanned.add(before);
  }
  const requests: Placed[][] = [];
  for (const [i, piece] of pieces.entries()) {
    const last = requests.at(-1);
    if (last && spanned.has(i) && piece.end - at(last, 0).start <= REQUEST_BYTES) last.push(piece);
    else requests.push([piece]);
  }
  return requests;
}
