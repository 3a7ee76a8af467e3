import { findColumn, indexOfColumn, namesOf } from '@cadastre/contract/columns';
import { dimensionValues, type RawCoverage, rawCoverageOf } from '@cadastre/contract/coverage';
import {
  canReuse,
  deletesOf,
  type FileRecord,
  failedFiles,
  liveRows,
  recordsIn,
  type Survey,
} from '@cadastre/contract/survey';
import { valueText } from '@cadastre/contract/values';
import { at } from '@cadastre/core/collections';
import { count, few, grouped, sameName } from '@cadastre/core/text';
import { fileIndexOf } from '@cadastre/cost/file-index';
import { keyText } from '@cadastre/cost/key';

/** Worst first. */
export const DEGREES = ['absent', 'diverged', 'schema', 'coverage', 'estimate'] as const;
export type Degree = (typeof DEGREES)[number];

/** One thing on which an entry and storage disagree. */
export interface Difference {
  readonly degree: Degree;
  readonly what: string;
  readonly entry: string;
  readonly storage: string;
}

export interface FileChanges {
  readonly added: readonly string[];
  readonly removed: readonly string[];
  readonly changed: readonly string[];
}

export interface Drift {
  readonly degree: Degree;
  readonly differences: readonly Difference[];
  readonly files: FileChanges;
  /** What to do, where a refresh does not mend it. */
  readonly advice?: string;
}

function typeIn({ columns, unreadable }: Survey, name: string): string | undefined {
  return unreadable?.some((column) => sameName(column.name, name)) ? 'unreadable' : findColumn(columns, name)?.type;
}

function schemaDifferences(before: Survey, after: Survey): Difference[] {
  const added = after.columns.filter(({ name }) => !findColumn(before.columns, name));
  return [...before.columns, ...added].flatMap(({ name }) => {
    const [entry = 'none', storage = 'none'] = [before, after].map((survey) => typeIn(survey, name));
    return entry === storage ? [] : { degree: 'schema', what: `column ${name}`, entry, storage };
  });
}

function coverageDifference(what: string, was: Set<string>, is: Set<string>, noun: string): Difference[] {
  const only = (some: Set<string>, others: Set<string>): string[] => [...some].filter((text) => !others.has(text));
  const [lost, gained] = [only(was, is), only(is, was)];
  if (lost.length + gained.length === 0) return [];
  const changes = [lost.length ? `, without ${few(lost, 3)}` : '', gained.length ? `, with ${few(gained, 3)}` : ''];
  return [{ degree: 'coverage', what, entry: count(was.size, noun), storage: count(is.size, noun) + changes.join('') }];
}

/** Only dimensions that both know can be compared: a new key alone changes what is known, not what is held. */
function coverageDifferences(before: RawCoverage, after: RawCoverage): Difference[] {
  const shared = namesOf(before.dimensions).filter((name) => findColumn(after.dimensions, name));
  const placesIn = ({ dimensions }: RawCoverage): number[] => shared.map((name) => indexOfColumn(dimensions, name));
  const valuesIn = (coverage: RawCoverage): Set<string>[] => {
    const all = dimensionValues(coverage);
    return placesIn(coverage).map((place) => new Set([...at(all, place)].map(valueText)));
  };
  const [was, is] = [valuesIn(before), valuesIn(after)];
  const single = shared.flatMap((name, i) => coverageDifference(name, at(was, i), at(is, i), 'value'));
  if (single.length || shared.length < 2) return single;
  const combinationsIn = (coverage: RawCoverage): Set<string> => {
    const [texts, places] = [new Set<string>(), placesIn(coverage)];
    for (const values of coverage.combinations()) texts.add(places.map((i) => valueText(values[i] ?? null)).join('/'));
    return texts;
  };
  return coverageDifference(shared.join('/'), combinationsIn(before), combinationsIn(after), 'combination');
}

/** Whether two records describe the same content. A file that was only touched or copied is no drift. */
function isSameFile(before: Survey, a: FileRecord, after: Survey, b: FileRecord): boolean {
  if (a.bytes !== b.bytes || liveRows(a) !== liveRows(b) || deletesOf(a) !== deletesOf(b)) return false;
  if (canReuse(a, b)) return true;
  const facts = ({ schemas }: Survey, file: FileRecord): string =>
    JSON.stringify([schemas[file.schema], file.stats, file.leaves, file.coverage]);
  return facts(before, a) === facts(after, b);
}

/** `expected` is for a comparison of only some of the earlier survey's files. */
export function fileChanges(before: Survey, after: Survey, expected?: readonly FileRecord[]): FileChanges {
  const [olds, news] = [recordsIn(expected ?? before.files), recordsIn(after.files)];
  // The two go side by side, so only the files that one of them lacks are held.
  const [removed, added] = [new Map<string, FileRecord>(), new Map<string, FileRecord>()];
  const changed: string[] = [];
  for (let [old, now] = [olds.next().value, news.next().value]; old || now; ) {
    const isOld = !now || (old !== undefined && old.path <= now.path);
    const file = (isOld ? old : now) as FileRecord;
    const [own, others] = isOld ? [removed, added] : [added, removed];
    const other = others.get(file.path);
    if (!others.delete(file.path)) own.set(file.path, file);
    else if (other && !isSameFile(before, isOld ? file : other, after, isOld ? other : file)) changed.push(file.path);
    if (isOld) old = olds.next().value;
    else now = news.next().value;
  }
  return { added: [...added.keys()], removed: [...removed.keys()], changed };
}

function estimateDifferences(before: Survey, after: Survey, { added, removed, changed }: FileChanges): Difference[] {
  const failed = (survey: Survey): string =>
    few(
      failedFiles(survey).map(({ path }) => path),
      3,
    ) || 'none';
  const facts: [string, (survey: Survey) => string][] = [
    ['key', ({ partitionKey }) => keyText(partitionKey)],
    ['files', (survey) => grouped(fileIndexOf(survey).count)],
    ['rows', ({ rows }) => grouped(rows)],
    ['unreadable files', failed],
  ];
  const differences = facts
    .map(([what, factOf]): Difference => ({ degree: 'estimate', what, entry: factOf(before), storage: factOf(after) }))
    .filter(({ entry, storage }) => entry !== storage);
  const touched = [...changed, ...added, ...removed];
  if (differences.length > 0 || touched.length === 0) return differences;
  const [entry, storage] = [
    `${grouped(before.bytes)} bytes`,
    `${grouped(after.bytes)} bytes, in new ${few(touched, 2)}`,
  ];
  return [{ degree: 'estimate', what: 'content', entry, storage }];
}

/** How far a survey has drifted from what storage has now. `undefined` for storage means that nothing is there. */
export function driftBetween(before: Survey, after: Survey | undefined): Drift | undefined {
  if (!after) {
    const removed = Array.from(recordsIn(before.files), ({ path }) => path);
    return {
      degree: 'absent',
      differences: [{ degree: 'absent', what: 'files', entry: grouped(removed.length), storage: 'nothing' }],
      files: { added: [], removed, changed: [] },
    };
  }
  const files = fileChanges(before, after);
  const differences = [
    ...schemaDifferences(before, after),
    ...coverageDifferences(rawCoverageOf(before), rawCoverageOf(after)),
    ...estimateDifferences(before, after, files),
  ];
  return differences[0] && { degree: differences[0].degree, differences, files };
}
