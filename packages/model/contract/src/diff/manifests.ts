import { grouped } from '@cadastre/core/text';
import { namesOf } from '../columns.ts';
import { coverageOf } from '../coverage.ts';
import type { Manifest } from '../manifest.ts';
import { type Change, fromTo, wording } from './change.ts';
import { diffContracts } from './contracts.ts';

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

/** The differences between two published versions: their contracts and layouts. `ofRows` says what became of their rows. */
export function diffManifests(before: Manifest, after: Manifest, ofRows: readonly Change[]): Change[] {
  const changes = diffContracts(before.contract, after.contract);
  changes.push(...readerChanges(before, after, changes), ...ofRows);
  const add = (bump: Change['bump'], kind: string, what: string, factOf: (manifest: Manifest) => string): void => {
    if (factOf(before) !== factOf(after))
      changes.push({ bump, kind, message: fromTo(what, factOf(before), factOf(after)) });
  };
  add(
    'minor',
    'dimensions',
    'what coverage is recorded for',
    ({ survey }) => namesOf(coverageOf(survey).dimensions).sort().join(', ') || 'none',
  );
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
