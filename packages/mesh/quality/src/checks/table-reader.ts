import { type Column, findColumn } from '@cadastre/contract/columns';
import type { Field } from '@cadastre/contract/contract';
import { type FileRecord, liveRows } from '@cadastre/contract/survey';
import type { Value } from '@cadastre/contract/values';
import { at, distinct, groupBy, once, sum } from '@cadastre/core/collections';
import { clipped, fold } from '@cadastre/core/text';
import { quotedIn } from '@cadastre/lake/query/demand';
import { DUCKDB } from '@cadastre/lake/query/dialect';
import type { Engine } from '@cadastre/lake/query/engine';
import { cast, identifier, literal } from '@cadastre/lake/query/quote';
import { relationOf } from '@cadastre/lake/query/relation';
import type { RowSource } from '@cadastre/lake/query/row-source';
import { FILE_NUMBER } from '@cadastre/lake/query/select';
import type { Surveyed } from '@cadastre/lake/survey/survey-path';
import { formatsOf } from '@cadastre/lake/tables/formats';
import { type CheckCache, digestOf, fileDigests, readingOf } from './cache.ts';
import { causeOf, type FileCounts, inPartitions, plainKeyOf } from './cause.ts';
import { type ColumnSql, plainColumn, StoredColumn } from './column.ts';
import type { Aggregate, Cause } from './model.ts';

export const MOST_SAMPLES = 5;
/** Samples are drawn from the first offending rows, so that a check that fails everywhere stops reading early. */
const SAMPLED_ROWS = 1000;

/** In smaller files, opening each once more costs more than a filter of its own saves. */
const LARGE_FILE_ROWS = 150_000;

/** In a relation of some files, the place of a row's file among them. Another engine gives its partition instead. */
export const FILE = identifier(FILE_NUMBER.name);

/** No path can have these, so they can join a partition's values and stand for null among them. */
const [SEPARATOR, NULL_MARK] = ['/\u001f/', '/\u001e/'];

/** A table, with what `cadastre sql` makes of it. */
export interface CheckedTable extends Surveyed {
  readonly name: string;
  readonly files: readonly FileRecord[];
  /** The types that its columns have there. By default, the survey's. */
  readonly queried?: readonly Column[];
}

/** Counts the rows for which a condition holds. With many aggregates, this is much faster than `FILTER`. */
export const countOf = (condition: string): string => `count(CASE WHEN ${condition} THEN true END)`;

const sqlOf = (aggregate: Aggregate): string =>
  'count' in aggregate ? countOf(aggregate.count) : `max(${aggregate.max})`;

/** Reads a table's rows in the terms of some fields. On this machine it reads a file only for what the cache lacks of it. */
export class TableReader {
  /** The files that have rows. */
  readonly files: readonly FileRecord[];
  /** Only then can it tell which file a row is from, or read some of the files. */
  readonly isLocal: boolean;
  readonly digestOf: (file: FileRecord) => string;
  private readonly columns = new Map<string, StoredColumn>();
  private readonly scanned = new Map<string, ReadonlyMap<FileRecord, Value>>();
  private readonly reading = once(() => digestOf(readingOf(this.table), this.read));

  /** `engine` is the one on this machine, for work that reads no rows. */
  constructor(
    readonly engine: Engine,
    readonly table: CheckedTable,
    readonly source: RowSource,
    fields: readonly Field[],
    readonly cache: CheckCache,
  ) {
    this.files = table.files.filter((file) => liveRows(file) > 0);
    this.isLocal = source.dialect === DUCKDB;
    this.digestOf = fileDigests(table);
    for (const field of fields) {
      const column = StoredColumn.of(table.survey, table.files, field, source.dialect);
      if (column) this.columns.set(fold(field.name), column);
    }
  }

  column(name: string): StoredColumn | undefined {
    return this.columns.get(fold(name));
  }

  /** Names a question about this table's files in the cache. */
  question(...parts: unknown[]): string {
    return digestOf(this.reading(), parts);
  }

  /** The files that are not yet known to have no offending row. */
  unproven(question: string): FileRecord[] {
    const clean = this.cache.recall(question);
    return this.files.filter((file) => !this.isLocal || !clean.has(this.digestOf(file)));
  }

  /** Remembers that no file but these has an offending row. */
  keepClean(question: string, offending: FileCounts): void {
    if (this.isLocal)
      this.cache.keepAll(question, this.files.filter((file) => !offending.has(file)).map(this.digestOf));
  }

  /**
   * The rows, to follow `FROM`, with at least the columns that some expressions use. Given files, they have `FILE`, and on
   * this machine they are only those files' rows.
   */
  async relation(expressions: readonly string[], files?: readonly FileRecord[]): Promise<string> {
    const needed = quotedIn(expressions.join());
    if (!files) return `(${await this.source.relation(this.read, needed)})`;
    if (this.isLocal)
      return `(${await relationOf(this.engine, this.table, files, [...this.read, FILE_NUMBER], { needed })})`;
    const { key, read, source } = this;
    const values = key.map(
      ({ name, type }) => `coalesce(${source.dialect.text(identifier(name), type)}, ${literal(NULL_MARK)})`,
    );
    const partition = [...values, "''"].join(` || ${literal(SEPARATOR)} || `);
    return `(SELECT *, ${partition} AS ${FILE} FROM (${await source.relation(distinct([...read, ...key], ({ name }) => name))}))`;
  }

  /** Answers any number of aggregates, in one scan unless that finds rows to count. */
  async scan(aggregates: readonly Aggregate[]): Promise<Value[]> {
    const wanted = distinct(aggregates, sqlOf);
    if (wanted.length === 0) return [];
    const totals = this.isLocal ? await this.scanByFile(wanted) : await this.totals(wanted.map(sqlOf));
    const answers = new Map(wanted.map((aggregate, i) => [sqlOf(aggregate), at(totals, i)]));
    return aggregates.map((aggregate) => answers.get(sqlOf(aggregate)) ?? null);
  }

  /** Where the rows of a condition are. A scan on this machine has found that already. */
  async filesWith(condition: string): Promise<FileCounts> {
    const answers = this.scanned.get(sqlOf({ count: condition }));
    if (answers) return new Map([...answers].flatMap(([file, rows]) => (Number(rows) ? [[file, Number(rows)]] : [])));
    return this.fileCounts(
      this.files,
      `SELECT ${FILE}, count(*) FROM ${await this.relation([condition], this.files)} WHERE ${condition}`,
    );
  }

  /** Runs a query that gives `FILE` and a count, on a relation of these files. */
  async fileCounts(files: readonly FileRecord[], select: string): Promise<FileCounts> {
    if (!this.isLocal && this.key.length === 0) return new Map();
    const rows = await this.source.texts(`${select} GROUP BY 1 ORDER BY 1`);
    if (this.isLocal) return new Map(rows.map(([file, found]) => [at(files, Number(file)), Number(found)]));
    const valuesIn = (partition: Value): Value[] =>
      String(partition)
        .split(SEPARATOR)
        .map((value) => (value === NULL_MARK ? null : value));
    return inPartitions(
      this.key,
      files,
      rows.map(([partition = null, found = null]) => [...valuesIn(partition), found]),
    );
  }

  /** A few of the values that a query gives, or none if they are personal. */
  async samplesOf(select: string, isPersonal: boolean | undefined): Promise<string[]> {
    if (isPersonal) return [];
    const first = `SELECT DISTINCT v FROM (${select} LIMIT ${SAMPLED_ROWS}) t(v) ORDER BY v LIMIT ${MOST_SAMPLES}`;
    const rows = await this.source.texts(`SELECT ${this.source.dialect.shown('v')} FROM (${first}) ORDER BY v`);
    return rows.map(([value]) => clipped(String(value), 200));
  }

  /** Of a condition that a scan has counted. */
  async samples({ raw, field }: StoredColumn, condition: string): Promise<string[]> {
    if (field.is_pii) return [];
    const files = this.isLocal ? enoughToSample(await this.filesWith(condition)) : undefined;
    const from = await this.relation([raw, condition], files);
    return this.samplesOf(`SELECT ${raw} FROM ${from} WHERE ${condition}`, false);
  }

  /** A column as `cadastre sql` has it, where text already has its contract's type. */
  queried(column: StoredColumn): ColumnSql {
    const { survey, files, queried = survey.columns } = this.table;
    const own = findColumn(queried, column.read.name) ?? column.read;
    if (own.type !== column.read.type) return plainColumn(column, own);
    return this.isLocal ? column : (StoredColumn.of(survey, files, column.field, DUCKDB) ?? column);
  }

  /** `clauses` follow the table's name in the query for the offending rows. */
  cause(counts: FileCounts, clauses?: string): Cause {
    const { name, survey } = this.table;
    return causeOf(name, survey, counts, clauses && `SELECT * FROM ${identifier(name)} ${clauses}`);
  }

  private get read(): Column[] {
    return [...this.columns.values()].map(({ read }) => read);
  }

  /** In the types that it is read in. */
  private get key(): Column[] {
    return plainKeyOf(this.table.survey).map((column) => this.column(column.name)?.read ?? column);
  }

  private async totals(aggregates: readonly string[], files?: readonly FileRecord[]): Promise<Value[]> {
    const select = aggregates.map(this.source.dialect.shown).join(', ');
    return at(await this.source.texts(`SELECT ${select} FROM ${await this.relation(aggregates, files)}`), 0);
  }

  private async scanByFile(aggregates: readonly Aggregate[]): Promise<Value[]> {
    const asked = aggregates.map((aggregate) => {
      const question = this.question(sqlOf(aggregate));
      const answers = new Map(this.cache.recall(question));
      const unknown = this.files.filter((file) => !answers.has(this.digestOf(file)));
      return { aggregate, question, answers, unknown };
    });
    for (const alike of groupBy(asked, ({ unknown }) => unknown.map(this.digestOf).join()).values()) {
      const [{ unknown }] = alike;
      if (unknown.length === 0) continue;
      const found = await this.readFiles(
        unknown,
        alike.map(({ aggregate }) => aggregate),
      );
      for (const { aggregate, answers } of alike) {
        const none = 'count' in aggregate ? '0' : null;
        for (const file of unknown) answers.set(this.digestOf(file), found.get(aggregate)?.get(file) ?? none);
      }
    }
    const totals: Value[] = [];
    for (const { aggregate, question, answers } of asked) {
      const byFile = new Map(this.files.map((file) => [file, answers.get(this.digestOf(file)) ?? null]));
      this.scanned.set(sqlOf(aggregate), byFile);
      // The greatest of some personal values is one of them, and those are never stored.
      if ('count' in aggregate || !aggregate.isPersonal)
        this.cache.keep(
          question,
          [...byFile].map(([file, answer]) => [this.digestOf(file), answer]),
        );
      totals.push(
        'count' in aggregate
          ? String(sum(byFile.values(), Number))
          : await this.greatest(byFile.values(), aggregate.type),
      );
    }
    return totals;
  }

  /**
   * Grouping by file slows a scan of columns, and most counts are 0. So those are first taken over all the files, and
   * only the others are taken again by file. Text costs most to parse, so it is read once.
   */
  private async readFiles(
    files: readonly FileRecord[],
    aggregates: readonly Aggregate[],
  ): Promise<Map<Aggregate, Map<FileRecord, Value>>> {
    const counts = formatsOf(this.table.survey).file.isText ? [] : aggregates.filter((one) => 'count' in one);
    const hasLargeFiles = sum(files, liveRows) >= LARGE_FILE_ROWS * files.length;
    const filters = counts.filter(({ suitsDictionary }) => suitsDictionary && hasLargeFiles);
    const shared = counts.filter((one) => !filters.includes(one));
    const tests = shared.map((one) => one.any ?? `${sqlOf(one)} > 0`);
    const hasAny = tests.length ? await this.totals(tests, files) : [];
    const zero = new Set<Aggregate>(shared.filter((_, i) => hasAny[i] !== 'true'));
    for (const filter of filters) {
      const found = await this.engine.texts(
        `SELECT 1 FROM ${await this.relation([filter.count], files)} WHERE ${filter.count} LIMIT 1`,
      );
      if (found.length === 0) zero.add(filter);
    }
    const left = aggregates.filter((one) => !zero.has(one));
    if (left.length === 0) return new Map();
    const select = left.map(sqlOf).map(DUCKDB.shown).join(', ');
    const rows = await this.engine.texts(
      `SELECT ${FILE}, ${select} FROM ${await this.relation([select], files)} GROUP BY 1`,
    );
    return new Map(
      left.map((one, i) => [one, new Map(rows.map((row) => [at(files, Number(row[0])), at(row, i + 1)]))]),
    );
  }

  private async greatest(answers: Iterable<Value>, type: string): Promise<Value> {
    const values = [...new Set(answers)].filter((value) => value !== null);
    if (values.length < 2) return values[0] ?? null;
    const greatest = DUCKDB.shown(`list_max(${cast(`[${values.map(literal)}]`, `${type}[]`)})`);
    return at(at(await this.engine.texts(`SELECT ${greatest}`), 0), 0);
  }
}

/** The first of some files that together hold as many offending rows as samples are drawn from. */
export function enoughToSample(counts: FileCounts): FileRecord[] {
  const files: FileRecord[] = [];
  let rows = 0;
  for (const [file, own] of counts) {
    if (rows >= SAMPLED_ROWS) break;
    files.push(file);
    rows += own;
  }
  return files;
}
