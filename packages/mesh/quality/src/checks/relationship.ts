import { isNumeric, kindOf } from '@cadastre/contract/columns';
import type { Relationship } from '@cadastre/contract/contract';
import type { FileRecord } from '@cadastre/contract/survey';
import { at, sum } from '@cadastre/core/collections';
import { count } from '@cadastre/core/text';
import { cast, identifier } from '@cadastre/lake/query/quote';
import { append } from '../append.ts';
import type { FileCounts } from './cause.ts';
import type { ColumnSql, StoredColumn } from './column.ts';
import { extentOver, filesWithin } from './key-groups.ts';
import { notEvaluated, passedIf, type Verdict } from './model.ts';
import { enoughToSample, FILE, type TableReader } from './table-reader.ts';
import { hasAll, hasKeys, keyNames, tupleOf } from './unique.ts';

/** One end of a relationship. */
export interface End {
  /** As `table.column`. */
  readonly name: string;
  readonly reader: TableReader;
  readonly columns: readonly StoredColumn[];
}

type Files = readonly FileRecord[];

const familyOf = (type: string): string =>
  isNumeric(type) ? 'number' : /^(date|timestamp)$/.test(kindOf(type)) ? 'time' : type;

const isAlike = (own: ColumnSql, other: ColumnSql): boolean => familyOf(own.type) === familyOf(other.type);

/** SQL for what is compared of each column. Values of unlike types are compared as text. */
function keysBeside(columns: readonly ColumnSql[], others: readonly ColumnSql[]): string[] {
  return columns.map((own, i) => (isAlike(own, at(others, i)) ? own.value : own.dialect.text(own.value, own.type)));
}

const isPresent = (columns: readonly ColumnSql[]): string => hasAll(columns.map(({ raw }) => raw));

async function keysOf({ reader, columns }: End, other: End, files?: Files): Promise<string> {
  const keys = keysBeside(columns, other.columns).map((key, i) => `${key} AS key${i}`);
  const shown = tupleOf(columns.map(({ text }) => text));
  const select = [...keys, `${shown} AS shown`, '1 AS times', ...(files ? [FILE] : [])];
  return `(SELECT ${select} FROM ${await reader.relation(select, files)} WHERE ${isPresent(columns)})`;
}

/** Brings the different keys of an end from the cluster to this machine, where the other end is. */
async function fetchedKeys(end: End, other: End): Promise<string> {
  const { engine, source } = end.reader;
  const [table, keys] = [engine.freshName(), keyNames(end.columns)];
  await engine.run(`CREATE TABLE ${table} (${keys.map((key) => `${key} VARCHAR`)}, shown VARCHAR, times BIGINT)`);
  for await (const rows of source.batches(
    `SELECT ${keys}, shown, count(*) FROM ${await keysOf(end, other)} GROUP BY ${keys}, shown`,
  ))
    await append(engine, ['memory', 'main', table], rows);
  const typed = end.columns.map(
    (own, i) => `${isAlike(own, at(other.columns, i)) ? cast(`key${i}`, own.type) : `key${i}`} AS key${i}`,
  );
  return `(SELECT ${typed}, shown, times FROM ${table})`;
}

/** The orphans of some of the child's files, to follow a select list. Of the parent it reads the files that could match. */
async function orphansIn(child: End, parent: End, files: Files): Promise<string> {
  const candidates = parent.columns.reduce((left, theirs, i) => {
    const own = at(child.columns, i);
    const isComparable = own.type === theirs.type || [own, theirs].every(({ type }) => kindOf(type) === 'integer');
    return filesWithin(theirs, left, isComparable ? extentOver(own, files) : undefined);
  }, parent.reader.files);
  const [own, theirs] = [await keysOf(child, parent, files), await keysOf(parent, child, candidates)];
  return child.reader.source.dialect.unmatched(own, theirs, keyNames(child.columns));
}

/** A file's count holds while the parent is unchanged. A count of 0 also holds while the parent only gains files. */
async function orphansByFile(child: End, parent: End): Promise<FileCounts> {
  const { reader } = child;
  const { cache, files, digestOf } = reader;
  const [own, theirs] = [keysBeside(child.columns, parent.columns), keysBeside(parent.columns, child.columns)];
  const asked = [own, isPresent(child.columns), parent.reader.question(theirs, isPresent(parent.columns))];
  const [question, ofParents] = [reader.question('orphans', asked), reader.question('parents', asked)];
  const [known, before] = [cache.recall(question), cache.recall(ofParents)];
  const now = new Set(parent.reader.files.map(parent.reader.digestOf));
  const hasOnlyGained = [...before.keys()].every((digest) => now.has(digest));
  const isKnown = (file: FileRecord): boolean =>
    hasOnlyGained && (before.size === now.size ? known.has(digestOf(file)) : known.get(digestOf(file)) === '0');
  const unknown = files.filter((file) => !isKnown(file));
  const found = unknown.length
    ? await reader.fileCounts(unknown, `SELECT child.${FILE}, count(*) ${await orphansIn(child, parent, unknown)}`)
    : undefined;
  const counts = files.map(
    (file) => [file, Number(isKnown(file) ? known.get(digestOf(file)) : (found?.get(file) ?? 0))] as const,
  );
  cache.keep(
    question,
    counts.map(([file, rows]) => [digestOf(file), String(rows)]),
  );
  cache.keepAll(ofParents, [...now]);
  return new Map(counts.filter(([, rows]) => rows > 0));
}

interface Orphans {
  readonly found: number;
  readonly counts: FileCounts;
  /** The reader whose engine runs `from`. */
  readonly reader: TableReader;
  /** Some of the orphans, to follow a select list. */
  from(): Promise<string>;
}

async function localOrphans(child: End, parent: End): Promise<Orphans> {
  const counts = await orphansByFile(child, parent);
  const from = (): Promise<string> => orphansIn(child, parent, enoughToSample(counts));
  return { found: sum(counts.values(), Number), counts, reader: child.reader, from };
}

async function clusterOrphans(child: End, parent: End): Promise<Orphans> {
  const isSplit = child.reader.isLocal !== parent.reader.isLocal;
  const { files } = child.reader;
  // Keys that were fetched from the cluster do not say where they were.
  const isTraceable = !isSplit || child.reader.isLocal;
  const own = await (isTraceable ? keysOf(child, parent, files) : fetchedKeys(child, parent));
  const theirs = await (isSplit && isTraceable ? fetchedKeys : keysOf)(parent, child);
  const { reader } = isTraceable ? child : parent;
  const from = reader.source.dialect.unmatched(own, theirs, keyNames(child.columns));
  const found = Number(at(await reader.source.texts(`SELECT sum(child.times) ${from}`), 0)[0]);
  const counts =
    found && isTraceable ? await reader.fileCounts(files, `SELECT child.${FILE}, count(*) ${from}`) : new Map();
  return { found, counts, reader, from: async () => from };
}

/** What follows the child's name in a query for its orphans. */
function orphanClauses(child: End, parent: End): string {
  const [own = [], theirs = []] = [child, parent].map(({ reader, columns }) =>
    columns.map((one) => reader.queried(one)),
  );
  const names = keyNames(own).map((name) => `parent_${name}`);
  const keys = keysBeside(theirs, own).map((key, i) => `${key} AS ${names[i]}`);
  const matching = keysBeside(own, theirs).map((key, i) => `${key} = parent.${names[i]}`);
  const parents = `SELECT ${keys.join(', ')} FROM ${identifier(parent.reader.table.name)}`;
  return `child ANTI JOIN (${parents}) parent ON ${matching.join(' AND ')} WHERE ${isPresent(own)}`;
}

/** Counts the child rows whose values the parent table lacks. A row with a null in any of the columns refers to nothing. */
export async function orphans({ relationship_type: type }: Relationship, source: End, target: End): Promise<Verdict> {
  const [child, parent] = type === 'one-to-many' ? [target, source] : [source, target];
  if (child.reader.table.survey.rows === 0) return notEvaluated('empty', `the table of ${child.name} is empty`);
  if (!(await hasKeys(child.columns, child.reader)))
    return notEvaluated('no_values', `${child.name} is null in every row`);
  const find = child.reader.isLocal && parent.reader.isLocal ? localOrphans : clusterOrphans;
  const { found, counts, reader, from } = await find(child, parent);
  const message = `${count(found, 'orphan')}: rows of ${child.name} with no match in ${parent.name}`;
  const verdict = { status: passedIf(found === 0), observed: found, message };
  if (found === 0) return verdict;
  // The two ends hold the same kind of value, so one mark covers both.
  const isPersonal = [...child.columns, ...parent.columns].some(({ field }) => field.is_pii);
  const samples = isPersonal ? [] : await reader.samplesOf(`SELECT child.shown ${await from()} ORDER BY 1`, false);
  return { ...verdict, samples, cause: child.reader.cause(counts, orphanClauses(child, parent)) };
}
