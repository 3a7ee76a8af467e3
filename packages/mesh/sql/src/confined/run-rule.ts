import type { Column } from '@cadastre/contract/columns';
import type { FileRecord } from '@cadastre/contract/survey';
import type { Value } from '@cadastre/contract/values';
import { at, sum } from '@cadastre/core/collections';
import { InputError } from '@cadastre/core/errors';
import { fileIndexOf } from '@cadastre/cost/file-index';
import { isFetchedInPart } from '@cadastre/lake/query/demand';
import { type Engine, engineFailure } from '@cadastre/lake/query/engine';
import { createViewsFor } from '@cadastre/lake/query/needed-columns';
import { chooseOptimizers } from '@cadastre/lake/query/optimizers';
import { identifier } from '@cadastre/lake/query/quote';
import { relationOf } from '@cadastre/lake/query/relation';
import { FILE_NUMBER, unionAll } from '@cadastre/lake/query/select';
import { unionColumns } from '@cadastre/lake/query/union';
import type { Surveyed } from '@cadastre/lake/survey/survey-path';
import { predicateFor, viewOf } from '../plan.ts';
import { tableRelation } from '../table-relation.ts';
import { confinedEngine, lockToViews, type ReadFiles } from './engine.ts';
import { type Rule, withFileNumber } from './rule.ts';

const MOST_MINUTES = 60;
const OFFENDERS = 'cadastre_offenders';
const COUNT = `SELECT count(*) FROM ${OFFENDERS}`;

/** The rule does not fit its tables. It is found before any file is read, so its message holds no value. */
export class RuleMistake extends InputError {}

/** For each table of a rule, its assets. */
export type RuleTables<T extends Surveyed = ReadFiles> = readonly (readonly T[])[];

const columnsOf = (assets: readonly Surveyed[]): Column[] => unionColumns(assets.map(({ survey }) => survey));

/** Gives each asset the files that can hold rows of the rule. */
export function withNeededFiles(rule: Rule, tables: RuleTables<Surveyed>): Promise<RuleTables> {
  const planned = tables.map((assets, i) => {
    const merged = columnsOf(assets);
    const pruned = assets.map(async (asset) => {
      const predicate = predicateFor(at(rule.tables, i), asset.survey.columns, merged);
      return { ...asset, predicate, files: await fileIndexOf(asset.survey).matching(predicate, 'statistics') };
    });
    return Promise.all(pruned);
  });
  return Promise.all(planned);
}

/** The rows that a rule gives, in an engine that can reach only its tables. */
export class Offenders {
  constructor(
    private readonly engine: Engine,
    private readonly rule: Rule,
    readonly columns: readonly string[],
    readonly count: number,
    private readonly numbered?: { readonly view: string; readonly files: readonly FileRecord[] },
  ) {}

  /** Some rows, as text. */
  async samples(most: number): Promise<Value[][]> {
    return this.engine.texts(
      `SELECT CAST(COLUMNS(*) AS VARCHAR) FROM (FROM ${OFFENDERS} LIMIT 1000) ORDER BY ALL LIMIT ${most}`,
    );
  }

  /** The values of some columns, each combination with its count of rows at the end. */
  async countsBy(columns: readonly string[]): Promise<Value[][]> {
    const select = columns.map((name) => `CAST(${identifier(name)} AS VARCHAR)`);
    return this.engine.texts(`SELECT ${select}, count(*) FROM ${OFFENDERS} GROUP BY ALL ORDER BY ALL`);
  }

  /**
   * For a rule that judges each row by itself, the count in each file. That takes a rewritten statement, so it is
   * given only if it adds up to what the rule itself gave. Ask it last.
   */
  async byFile(): Promise<Map<FileRecord, number> | undefined> {
    const { engine, numbered } = this;
    if (!numbered) return undefined;
    try {
      await engine.run(numbered.view);
      const rows = await engine.texts(
        `SELECT #1, count(*) FROM (${await withFileNumber(engine, this.rule)}) GROUP BY 1 ORDER BY 1`,
      );
      const counts = new Map(rows.map(([file, found]) => [at(numbered.files, Number(file)), Number(found)]));
      return sum(counts.values(), Number) === this.count ? counts : undefined;
    } catch {
      return undefined;
    }
  }
}

function viewSql(rule: Rule, table: number, relation: string): string {
  const { name, setUp } = viewOf(at(rule.tables, table)[0]);
  return [...setUp, `CREATE OR REPLACE VIEW ${name} AS ${relation}`].join(';');
}

/** Throws `RuleMistake` unless a rule fits tables with these columns. It gives the columns of its result, and opens no file. */
export async function bindRule(engine: Engine, rule: Rule, tables: readonly (readonly Column[])[]): Promise<string[]> {
  for (const [i, columns] of tables.entries()) await engine.run(viewSql(rule, i, unionAll(columns, [])));
  try {
    // Prepared first, so that a message quotes the rule as it was written.
    (await (await engine.connection()).prepare(rule.sql)).destroySync();
    await engine.run(`CREATE OR REPLACE VIEW ${OFFENDERS} AS ${rule.sql}`);
  } catch (error) {
    throw new RuleMistake(engineFailure(error).message);
  }
  return (await engine.texts(`DESCRIBE ${OFFENDERS}`)).map(([name]) => String(name));
}

/** The views can answer `asked`, a statement about the offending rows, and may lack the columns for any other. */
async function offendersOf(
  engine: Engine,
  rule: Rule,
  tables: RuleTables,
  isPerRow: boolean,
  asked: string,
): Promise<Offenders> {
  const columns = await bindRule(engine, rule, tables.map(columnsOf));
  const only = isPerRow ? at(tables.flat(), 0) : undefined;
  let withNumber: string | undefined;
  await chooseOptimizers(engine, rule.sql);
  await createViewsFor(engine, asked, rule.reads, tables.flat(), async (needed) => {
    engine.endQuery();
    for (const [i, assets] of tables.entries())
      await engine.run(viewSql(rule, i, await tableRelation(engine, assets, rule.reads, needed)));
    const demand = { needed, predicate: only?.predicate };
    withNumber = only && (await relationOf(engine, only, only.files, [...only.survey.columns, FILE_NUMBER], demand));
  });
  await lockToViews(engine);
  const [found] = at(await engine.texts(COUNT), 0);
  const numbered = only && withNumber ? { view: viewSql(rule, 0, withNumber), files: only.files } : undefined;
  return new Offenders(engine, rule, columns, Number(found), numbered);
}

interface RuleOptions {
  /** The rule has that scope, and reads a single asset. */
  readonly isPerRow?: boolean;
  readonly minutes?: number;
  /** After a failure it is told which copies were read, so that it can trace the failure to a file. */
  readonly explainer?: Engine;
}

async function confined<T>(
  { minutes = MOST_MINUTES, explainer }: RuleOptions,
  work: (engine: Engine) => Promise<T>,
): Promise<T> {
  const engine = confinedEngine();
  const connection = await engine.connection();
  const deadline = performance.now() + minutes * 60_000;
  const isLate = (): boolean => performance.now() > deadline;
  // An interrupt between two statements is lost, so it is repeated.
  const timer = setInterval(() => isLate() && connection.interrupt(), 200);
  try {
    return await work(engine);
  } catch (error) {
    for (const [location, copy] of engine.copies) explainer?.copies.set(location, copy);
    throw isLate()
      ? new RuleMistake(`It was stopped at the limit of ${minutes} minutes. Make it read or join less.`)
      : error;
  } finally {
    clearInterval(timer);
    await engine.close();
  }
}

/** Runs a rule on some files of its tables, and gives what `read` makes of the offending rows, if there are any. */
export async function runRule<T>(
  rule: Rule,
  tables: RuleTables,
  options: RuleOptions,
  read: (offenders: Offenders) => Promise<T>,
): Promise<T | undefined> {
  // Most rules select every column and find no row, so the columns that only samples need are not fetched at first.
  if (tables.flat().some(isFetchedInPart)) {
    const { count } = await confined(options, (engine) => offendersOf(engine, rule, tables, false, COUNT));
    if (count === 0) return undefined;
  }
  return confined(options, async (engine) => {
    const offenders = await offendersOf(engine, rule, tables, options.isPerRow ?? false, `FROM ${OFFENDERS}`);
    return offenders.count === 0 ? undefined : read(offenders);
  });
}
