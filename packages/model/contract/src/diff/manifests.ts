import { count, few, grouped } from '@cadastre/core/text';
import { findColumn, namesOf } from '../columns.ts';
import { coverageOf, project, valuesOf } from '../coverage.ts';
import type { Manifest } from '../manifest.ts';
import type { Coverage } from '../survey.ts';
import { type Value, valueText } from '../values.ts';
import { type Change, fromTo, wording } from './change.ts';
import { diffContracts } from './contracts.ts';

type Combination = readonly Value[];

/** Whether a combination is older than the newest values that the retention keeps. */
function expiry(
  { contract: { retention } }: Manifest,
  before: Coverage,
  after: Coverage,
): (values: Combination) => boolean {
  const dimension = retention && findColumn(before.dimensions, retention.column);
  if (!retention || !dimension) return () => false;
  const both = { ...before, combinations: [...before.combinations, ...after.combinations] };
  const expired = new Set(
    valuesOf(both, dimension)
      .filter((value) => value !== null)
      .slice(0, -retention.last),
  );
  const index = before.dimensions.indexOf(dimension);
  return (values) => expired.has(values[index] as string);
}

function coverageChanges(before: Manifest, after: Manifest): Change[] {
  const [old, now] = [coverageOf(before.survey), coverageOf(after.survey)];
  const shared = old.dimensions.filter(({ name }) => findColumn(now.dimensions, name));
  const [was, is] = [project(old, shared), project(now, shared)];
  const only = (some: Coverage, others: Coverage): Combination[] => {
    const known = new Set(others.combinations.map((values) => JSON.stringify(values)));
    return some.combinations.filter((values) => !known.has(JSON.stringify(values)));
  };
  const isExpired = expiry(after, was, is);
  const lost = only(was, is);
  const listed = (bump: Change['bump'], kind: string, words: string, all: readonly Combination[]): Change[] => {
    const examples = few(
      all.map((values) => values.map(valueText).join('/')),
      3,
    );
    const message = `${words}: ${count(all.length, 'combination')} of ${namesOf(shared).join('/')} (${examples})`;
    return all.length ? [{ bump, kind, message }] : [];
  };
  const unrecorded = namesOf(old.dimensions.filter((dimension) => !shared.includes(dimension)));
  const recorded = namesOf(now.dimensions.filter(({ name }) => !findColumn(shared, name)));
  const dimensions = fromTo(
    'what coverage is recorded for',
    namesOf(old.dimensions).join(', ') || undefined,
    namesOf(now.dimensions).join(', ') || undefined,
  );
  return [
    ...listed(
      'major',
      'coverage-lost',
      'coverage is lost',
      lost.filter((values) => !isExpired(values)),
    ),
    ...listed('patch', 'coverage-expired', 'old rows leave under the retention', lost.filter(isExpired)),
    ...listed('patch', 'coverage-gained', 'coverage is gained', only(is, was)),
    ...(unrecorded.length + recorded.length
      ? [{ bump: 'minor', kind: 'dimensions', message: dimensions } as const]
      : []),
  ];
}

/** A change in the generated reader that the contract does not show, such as `number` to `bigint`. */
function readerChanges({ reader: was, name }: Manifest, { reader: is }: Manifest, known: readonly Change[]): Change[] {
  const changes = Object.entries(was?.types ?? {}).flatMap(([column, type]): Change | [] => {
    const now = is?.types[column] ?? type;
    if (now === type || known.some((change) => change.kind === 'column-retyped' && change.column === column)) return [];
    return {
      bump: 'major',
      kind: 'column-retyped',
      column,
      message: `column ${column}: ${fromTo("the reader's type", type, now)}`,
    };
  });
  if (was?.isDefault && !is?.isDefault)
    changes.push({ bump: 'major', kind: 'default', message: `the package's read() no longer reads ${name}` });
  return changes;
}

/** The differences between two published versions: their contracts, layouts and data. */
export function diffManifests(before: Manifest, after: Manifest): Change[] {
  const changes = diffContracts(before.contract, after.contract);
  changes.push(...readerChanges(before, after, changes), ...coverageChanges(before, after));
  const add = (bump: Change['bump'], kind: string, what: string, factOf: (manifest: Manifest) => string): void => {
    if (factOf(before) !== factOf(after))
      changes.push({ bump, kind, message: fromTo(what, factOf(before), factOf(after)) });
  };
  add('minor', 'partition-key', 'the partition key', ({ survey }) => survey.partitionKey.join(', ') || 'none');
  add('minor', 'subject', 'the subject', ({ subject }) => subject);
  // A reader needs access to a new place, which it may not have.
  add(after.store ? 'major' : 'minor', 'location', 'where the files are kept', ({ store }) => store ?? 'the package');
  add('patch', 'rows', 'the count of rows', ({ survey }) => grouped(survey.rows));
  changes.push(
    ...wording(before, after, ['questions']).map((change) => ({ ...change, message: 'the declared questions change' })),
  );
  if (changes.length === 0 && before.fingerprint !== after.fingerprint) {
    changes.push({ bump: 'patch', kind: 'rows', message: 'the content of the files changes' });
  }
  return changes;
}
