import { distinct } from '@cadastre/core/collections';
import { type Column, findColumn, indexOfColumn } from './columns.ts';
import { type Coverage, liveRows, type Survey } from './survey.ts';
import { comparerOf, type Value } from './values.ts';

/** The same coverage over fewer dimensions, in the order given. */
export function project(coverage: Coverage, dimensions: readonly Column[]): Coverage {
  const indexes = dimensions.map(({ name }) => indexOfColumn(coverage.dimensions, name));
  return {
    dimensions,
    combinations: distinct(coverage.combinations.map((values) => indexes.map((index) => values[index] ?? null))),
  };
}

const computed = new WeakMap<Survey, Coverage>();

function computeCoverage(survey: Survey): Coverage {
  const files = survey.files.filter((file) => liveRows(file) > 0);
  const recorded = files.flatMap(({ coverage }) => coverage ?? []);
  const [first] = recorded;
  if (first && recorded.length === files.length) {
    const shared = first.dimensions.filter(({ name }) => recorded.every((one) => findColumn(one.dimensions, name)));
    return { dimensions: shared, combinations: distinct(recorded.flatMap((one) => project(one, shared).combinations)) };
  }
  // A derived key column is no column of the table, and so no dimension.
  const dimensions = survey.partitionKey.flatMap((name) => findColumn(survey.columns, name) ?? []);
  const combinations = distinct(files.map(({ partition }) => partition));
  if (dimensions.length === survey.partitionKey.length) return { dimensions, combinations };
  return project(
    { dimensions: survey.partitionKey.map((name) => ({ name, type: 'VARCHAR' })), combinations },
    dimensions,
  );
}

/** Which combinations an asset holds: as its files record them if all do, and otherwise by partition value. */
export function coverageOf(survey: Survey): Coverage {
  const coverage = computed.get(survey) ?? computeCoverage(survey);
  computed.set(survey, coverage);
  return coverage;
}

/** The values that one dimension takes, in order. */
export function valuesOf(coverage: Coverage, dimension: Column): Value[] {
  const index = indexOfColumn(coverage.dimensions, dimension.name);
  return [...new Set(coverage.combinations.map((values) => values[index] ?? null))].sort(comparerOf(dimension.type));
}
