import { findColumn, isNested, namesOf } from '@cadastre/contract/columns';
import type { Value } from '@cadastre/contract/values';
import { at } from '@cadastre/core/collections';
import { CadastreError, InputError, messageOf } from '@cadastre/core/errors';
import { count } from '@cadastre/core/text';
import { assertComplete } from '@cadastre/database/duckdb-driver';
import { withRoom } from '@cadastre/lake/query/bounded';
import type { Engine } from '@cadastre/lake/query/engine';
import { cast, identifier, literal } from '@cadastre/lake/query/quote';
import { loadByKey, sortByKey } from '@cadastre/lake/write/stage';
import { yieldIfDue } from '@cadastre/system/exit-hooks';
import { isDiskFull } from '@cadastre/system/files';
import { pauseProgress, reportProgress } from '@cadastre/system/progress';
import type { Plan } from '../plan.ts';
import { type Compiled, compileColumn } from './compile.ts';
import { takesJson } from './convert.ts';
import { refiner } from './refinements.ts';
import { RowChecker } from './row-checker.ts';
import type { Source, TableSource } from './source.ts';

/** Checked rows in a table of the engine, in the order of the key, with the schema's names and types. */
export interface Staged {
  readonly table: string;
  /** The columns that order the rows of one file, or none if they are in order. */
  readonly order: readonly string[];
}

export interface Staging {
  readonly engine: Engine;
  readonly plan: Plan;
  /** Names the product and its source in messages. */
  readonly where: string;
}

/** The column with each row's place in the source. */
const NUMBER = 'cadastre_row_number';
const DOUBT = 'a row needs a closer look';

const fromText = (text: string, type: string): string => cast(isNested(type) ? cast(text, 'JSON') : text, type);

const named = ({ rowColumns }: Plan, values: readonly string[]): string =>
  rowColumns.map(({ name }, i) => `${values[i]} AS ${identifier(name)}`).join(', ');

function gathered({ engine, plan }: Staging, relation: string, gather = sortByKey): Promise<string> {
  return withRoom(engine, () => gather(engine, { ...plan, relation }));
}

/** `from` gives each row's place in the source as `n`. */
async function sorted(staging: Staging, values: readonly string[], from: string): Promise<Staged> {
  return {
    table: await gathered(staging, `SELECT n AS ${NUMBER}, ${named(staging.plan, values)} ${from}`),
    order: [NUMBER],
  };
}

/** Makes a table `(n, whole, c0, c1, …)` of what JavaScript gives. `whole` says that the row has every column. */
async function appended(
  { engine, plan, where }: Staging,
  fill: (
    checker: RowChecker,
    append: (n: number, values: readonly Value[] | undefined, isWhole?: boolean) => void,
  ) => Promise<void>,
): Promise<string> {
  const table = engine.freshName();
  await engine.run(
    `CREATE TABLE ${table} (n DOUBLE, whole BOOLEAN, ${plan.rowColumns.map((_, i) => `c${i} VARCHAR`)})`,
  );
  const checker = new RowChecker(plan, where);
  const connection = await engine.connect();
  const appender = await connection.createAppender(table);
  let done = 0;
  try {
    await fill(checker, (n, values, isWhole = true) => {
      done = n;
      if (n % 1024 === 0) reportProgress('rows checked', n);
      if (!values) return;
      appender.appendDouble(n);
      appender.appendBoolean(isWhole);
      for (const value of values) value === null ? appender.appendNull() : appender.appendVarchar(value);
      appender.endRow();
    });
  } catch (error) {
    if (error instanceof CadastreError || isDiskFull(error)) throw error;
    throw new InputError(`${where}: its rows failed after ${count(done, 'row')}: ${messageOf(error)}`);
  } finally {
    appender.closeSync();
    connection.closeSync();
  }
  checker.refuseFaults();
  return table;
}

async function stageItems(staging: Staging, rows: AsyncIterable<unknown>): Promise<Staged> {
  const texts = await appended(staging, async (checker, append) => {
    await pauseProgress();
    let n = 0;
    for await (const row of rows) {
      append(++n, checker.check(n, row));
      if (n % 1024 === 0) await yieldIfDue();
      if (checker.hasSeenEnough) return;
    }
  });
  const values = staging.plan.rowColumns.map(({ type }, i) => fromText(`c${i}`, type));
  const staged = await sorted(staging, values, `FROM ${texts}`);
  await staging.engine.run(`DROP TABLE ${texts}`);
  return staged;
}

/** The source is copied first, because SQL may give other rows, or another order, when it is run again. */
async function stageWithScript(staging: Staging, source: TableSource, rows: string, compiled: readonly Compiled[]) {
  const { engine, plan } = staging;
  const copy = engine.freshName();
  await withRoom(engine, () => engine.run(`CREATE TABLE ${copy} AS ${rows}`));
  const isRefined = Boolean(plan.product.schema.def.checks?.length) || compiled.some(({ script }) => script !== 'none');
  const givesValues = compiled.some(({ script }) => script === 'value');
  const texts = plan.rowColumns.map((column, i) =>
    cast(takesJson(column) && isNested(at(source.values, i).type) ? `to_json(s${i})` : `s${i}`, 'VARCHAR'),
  );
  const select = `SELECT CAST(n AS DOUBLE), sure, ${texts} FROM ${copy} ${isRefined ? '' : 'WHERE NOT sure'}`;

  const patches = await appended(staging, async (checker, append) => {
    const refine = refiner(plan, compiled, checker);
    const result = await (await engine.connection()).stream(select);
    for await (const chunk of result) {
      const vectors: ReturnType<typeof chunk.getColumnVector>[] = [];
      const cell = (column: number, row: number) => {
        vectors[column] ??= chunk.getColumnVector(column);
        return vectors[column].getItem(row);
      };
      for (let row = 0, end = chunk.rowCount; row < end; row++) {
        const [n, textOf] = [cell(0, row) as number, (i: number) => cell(i + 2, row) as Value];
        const refined = cell(1, row) ? refine(textOf) : undefined;
        if (refined) append(n, givesValues ? refined : undefined, false);
        else
          append(
            n,
            checker.checkTexts(
              n,
              texts.map((_, i) => textOf(i)),
            ),
          );
        if (checker.hasSeenEnough) return;
      }
    }
    await assertComplete(result, () => engine.run(`EXPLAIN ANALYZE ${select}`));
  });
  const values = compiled.map(({ script, value }, i) => {
    const patched = fromText(`c${i}`, at(plan.rowColumns, i).type);
    return script === 'value' ? patched : `CASE WHEN whole THEN ${patched} ELSE ${value} END`;
  });
  const staged = await sorted(
    staging,
    values,
    `FROM ${copy} LEFT JOIN (SELECT CAST(n AS BIGINT) AS n, * EXCLUDE (n) FROM ${patches}) USING (n)`,
  );
  await engine.run(`DROP TABLE ${copy}; DROP TABLE ${patches}`);
  return staged;
}

async function stageTable(staging: Staging, source: TableSource): Promise<Staged> {
  const { engine, plan } = staging;
  const { schema } = plan.product;
  const compiled: Compiled[] = [];
  for (const [i, column] of plan.rowColumns.entries()) {
    const input = { sql: `s${i}`, type: at(source.values, i).type };
    compiled.push(await compileColumn(engine, column, schema.shape[column.name], input));
  }
  const inputs = source.values.map(({ sql }, i) => `${sql} AS s${i}`);
  const rowsWith = (...more: string[]): string =>
    `SELECT *, ${compiled.map(({ isSure }) => isSure).join(' AND ')} AS sure FROM (SELECT ${[...more, ...inputs]} FROM (${source.relation}))`;
  const rows = rowsWith('row_number() OVER () AS n');
  if (!schema.def.checks?.length && compiled.every(({ script }) => script === 'none')) {
    // Most sources have no doubtful row, and then they are read once and JavaScript sees none of it.
    const guard = `WHERE CASE WHEN sure THEN true ELSE error(${literal(DOUBT)}) END`;
    const values = compiled.map(({ value }) => value);
    try {
      // Numbering the rows takes one thread, so it is left to the table's own rowid where that can be had.
      if (findColumn(plan.rowColumns, 'rowid')) return await sorted(staging, values, `FROM (${rows}) ${guard}`);
      const relation = `SELECT ${named(plan, values)} FROM (${rowsWith()}) ${guard}`;
      return { table: await gathered(staging, relation, source.isOrdered ? loadByKey : sortByKey), order: [] };
    } catch (error) {
      if (!messageOf(error).includes(DOUBT)) throw error;
    }
  }
  return stageWithScript(staging, source, rows, compiled);
}

/** Checks every row of a source. Throws one error with the first faults. */
export async function stageRows(staging: Staging, source: Source): Promise<Staged> {
  const staged = 'items' in source ? await stageItems(staging, source.items) : await stageTable(staging, source);
  if ((await staging.engine.texts(`SELECT 1 FROM ${staged.table} LIMIT 1`)).length === 0)
    throw new InputError(`${staging.where}: there are no rows, so nothing was published. Check its source.`);
  return 'items' in source || source.isOrdered ? staged : { ...staged, order: namesOf(staging.plan.rowColumns) };
}
