import type { ReadOptions } from '@cadastre/contract/read-options';
import type { Value } from '@cadastre/contract/values';
import { lastMemoized, memoized } from '@cadastre/core/collections';
import { fold } from '@cadastre/core/text';
import { splitPath } from '@cadastre/system/paths';
import { parseSegment, type Segment, segmentsOf } from './paths.ts';
import type { PathTemplate } from './template.ts';

/** The names of a path's key. Paths that spell them alike share one. */
export interface KeyShape {
  readonly names: readonly string[];
  readonly order: string;
  /** The names in a fixed order, the same for `a=1/b=2` and `B=2/a=1`. */
  readonly signature: string;
  readonly repeated?: string;
}

/** What a file's path says of its key. */
export interface PathValues {
  readonly shape: KeyShape;
  readonly values: readonly Value[];
  /** The first value that is spelled `NULL`. */
  readonly spelledNull?: Value;
  readonly fitsTemplate: boolean;
}

/** A value that the user declared to stand for null is null in a path too. */
export function withNulls(segments: readonly Segment[], { nulls }: ReadOptions = {}): readonly Segment[] {
  if (!nulls) return segments;
  return segments.map((one) =>
    one.value !== null && nulls.includes(one.value) ? { ...one, value: null, spelledNull: false } : one,
  );
}

function shapeOf(written: string): KeyShape {
  const names = written ? written.split('\0') : [];
  const folded = names.map(fold);
  const repeated = folded.find((name, i) => folded.indexOf(name) !== i);
  return { names, order: folded.join('/'), signature: folded.toSorted().join('/'), repeated };
}

/** Reads files' paths. Nearly all of a table's have the same names, and many the same values, which are worked out once. */
export function pathReader(options?: ReadOptions, template?: PathTemplate): (path: string) => PathValues {
  const [sharedShape, segmentIn] = [memoized(shapeOf), memoized(parseSegment)];
  let shape = sharedShape('');
  const valuesOf = (written: readonly Segment[], fitsTemplate: boolean): PathValues => {
    const segments = withNulls(written, options);
    const { names } = shape;
    if (names.length !== segments.length || segments.some(({ name }, i) => name !== names[i]))
      shape = sharedShape(segments.map(({ name }) => name).join('\0'));
    const spelledNull = segments.find((segment) => segment.spelledNull)?.value;
    return { shape, values: segments.map(({ value }) => value), spelledNull, fitsTemplate };
  };
  const inFolder = lastMemoized((folder: string) => valuesOf(segmentsOf(folder, segmentIn), false));
  return (path) => {
    const { folder, name } = splitPath(path);
    const match = template?.match(folder, name);
    return match ? valuesOf(match.segments, true) : inFolder(folder);
  };
}
