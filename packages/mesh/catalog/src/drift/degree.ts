import { type Column, findColumn } from '@cadastre/contract/columns';
import { project } from '@cadastre/contract/coverage';
import {
  type Coverage,
  canReuse,
  deletesOf,
  type FileRecord,
  failedFiles,
  liveRows,
  type Survey,
} from '@cadastre/contract/survey';
import { type Value, valueText } from '@cadastre/contract/values';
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

function coverageDifference(what: string, before: Coverage, after: Coverage, noun: string): Difference[] {
  const [was = [], is = []] = [before, after].map(({ combinations }) =>
    combinations.map((values: readonly Value[]) => values.map(valueText).join('/')),
  );
  const only = (some: string[], others: string[]): string[] => {
    const known = new Set(others);
    return some.filter((text) => !known.has(text));
  };
  const [lost, gained] = [only(was, is), only(is, was)];
  if (lost.length + gained.length === 0) return [];
  const changes = [lost.length ? `, without ${few(lost, 3)}` : '', gained.length ? `, with ${few(gained, 3)}` : ''];
  return [
    { degree: 'coverage', what, entry: count(was.length, noun), storage: count(is.length, noun) + changes.join('') },
  ];
}

/** Only dimensions that both know can be compared: a new key alone changes what is known, not what is held. */
function coverageDifferences(before: Coverage, after: Coverage): Difference[] {
  const shared = before.dimensions.filter(({ name }) => findColumn(after.dimensions, name));
  const compare = (dimensions: readonly Column[], noun: string): Difference[] =>
    coverageDifference(
      dimensions.map(({ name }) => name).join('/') || 'rows',
      project(before, dimensions),
      project(after, dimensions),
      noun,
    );
  const single = shared.flatMap((dimension) => compare([dimension], 'value'));
  return single.length || shared.length < 2 ? single : compare(shared, 'combination');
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
export async function fileChanges(
  before: Survey,
  after: Survey,
  expected?: readonly FileRecord[],
): Promise<FileChanges> {
  const remaining = new Map((expected ?? (await fileIndexOf(before).all())).map((file) => [file.path, file]));
  const [added, changed]: [string[], string[]] = [[], []];
  for await (const files of fileIndexOf(after).batches()) {
    for (const file of files) {
      const old = remaining.get(file.path);
      remaining.delete(file.path);
      if (!old) added.push(file.path);
      else if (!isSameFile(before, old, after, file)) changed.push(file.path);
    }
  }
  return { added, removed: [...remaining.keys()], changed };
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
export async function driftBetween(before: Survey, after: Survey | undefined): Promise<Drift | undefined> {
  if (!after) {
    const removed = (await fileIndexOf(before).all()).map(({ path }) => path);
    return {
      degree: 'absent',
      differences: [{ degree: 'absent', what: 'files', entry: grouped(removed.length), storage: 'nothing' }],
      files: { added: [], removed, changed: [] },
    };
  }
  const files = await fileChanges(before, after);
  const differences = [
    ...schemaDifferences(before, after),
    ...coverageDifferences(await fileIndexOf(before).coverage(), await fileIndexOf(after).coverage()),
    ...estimateDifferences(before, after, files),
  ];
  return differences[0] && { degree: differences[0].degree, differences, files };
}
