import { distinct } from '@cadastre/core/collections';
import { type Column, findColumn, indexOfColumn } from './columns.ts';
import { type Coverage, liveRows, recordsIn, type Survey } from './survey.ts';
import { comparerOf, type Value } from './values.ts';

/** The same coverage over fewer dimensions, in the order given. */
export function project(coverage: Coverage, dimensions: readonly Column[]): Coverage {
  const indexes = dimensions.map(({ name }) => indexOfColumn(coverage.dimensions, name));
  return {
    dimensions,
    combinations: distinct(coverage.combinations.map((values) => indexes.map((index) => values[index] ?? null))),
  };
}

/** Coverage whose combinations may repeat, and are made as they are asked for. */
export interface RawCoverage {
  readonly dimensions: readonly Column[];
  combinations(): Iterable<readonly Value[]>;
}

/** The dimensions that every file with rows records, if they all record some. */
function recordedDimensions({ files }: Survey): readonly Column[] | undefined {
  let shared: readonly Column[] | undefined;
  for (const file of recordsIn(files)) {
    if (liveRows(file) <= 0) continue;
    const { coverage } = file;
    if (!coverage) return undefined;
    shared = (shared ?? coverage.dimensions).filter(({ name }) => findColumn(coverage.dimensions, name));
  }
  return shared;
}

/** Which combinations an asset holds: as its files record them if all do, and otherwise by partition value. */
export function rawCoverageOf(survey: Survey): RawCoverage {
  const recorded = recordedDimensions(survey);
  // A derived key column is no column of the table, and so no dimension.
  const key = survey.partitionKey.map((name) => findColumn(survey.columns, name));
  const plain = key.filter((column) => column !== undefined);
  return {
    dimensions: recorded ?? plain,
    *combinations() {
      for (const file of recordsIn(survey.files)) {
        if (liveRows(file) <= 0) continue;
        const { coverage, partition } = file;
        if (recorded && coverage) yield* project(coverage, recorded).combinations;
        else yield plain.length === key.length ? partition : partition.filter((_, i) => key[i]);
      }
    },
  };
}

const computed = new WeakMap<Survey, Coverage>();

/** The same with each combination once. */
export function coverageOf(survey: Survey): Coverage {
  if (!computed.has(survey)) {
    const { dimensions, combinations } = rawCoverageOf(survey);
    computed.set(survey, { dimensions, combinations: distinct(combinations()) });
  }
  return computed.get(survey) as Coverage;
}

/** The values that each dimension takes, in the order in which they first appear. */
export function dimensionValues({ dimensions, combinations }: RawCoverage): Set<Value>[] {
  const sets = dimensions.map(() => new Set<Value>());
  for (const values of combinations()) for (let i = 0; i < sets.length; i++) sets[i]?.add(values[i] ?? null);
  return sets;
}

/** The values that one dimension takes, in order. */
export function valuesOf(coverage: Coverage, dimension: Column): Value[] {
  const index = indexOfColumn(coverage.dimensions, dimension.name);
  return [...new Set(coverage.combinations.map((values) => values[index] ?? null))].sort(comparerOf(dimension.type));
}
