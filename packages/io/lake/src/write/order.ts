import { type Column, namesOf } from '@cadastre/contract/columns';
import { at } from '@cadastre/core/collections';
import { ROW_GROUP_ROWS } from '@cadastre/cost/layout';
import { columnsOfTerm, interleaved, type OrderTerm, ZORDER_BITS } from '@cadastre/cost/row-order';
import type { Engine } from '../query/engine.ts';
import { keySql } from '../query/key-sql.ts';
import { cast, identifier, literal } from '../query/quote.ts';
import type { StagedPlan } from './plan.ts';
import { slicerOf, stagedGroups } from './stage.ts';

/** The bands of a partition are found in about this many of its rows. */
const SAMPLE_ROWS = 100_000;
const SAMPLE = 'cadastre_bands';

/** Gives the values at which each band of a column but the first begins. */
type CutFinder = (column: Column, bands: number) => Promise<string[]>;

/** A binary search. Null and NaN are below no cut, and so fall in the last band. */
function bandSql(column: Column, cuts: readonly string[], numberOf: (band: number) => number): string {
  const search = (from: number, to: number): string => {
    if (from === to) return String(numberOf(from));
    const middle = (from + to) >> 1;
    const isBelow = `${identifier(column.name)} < ${cast(literal(at(cuts, middle)), column.type)}`;
    return `CASE WHEN ${isBelow} THEN ${search(from, middle)} ELSE ${search(middle + 1, to)} END`;
  };
  return cast(search(0, cuts.length), 'BIGINT');
}

async function termSql(term: OrderTerm, cutsOf: CutFinder): Promise<string> {
  if (term.kind === 'value') return keySql(term.column);
  // Bands that a frequent value leaves empty get no number, so that odd and even ones take turns.
  if (term.kind === 'bands') return bandSql(term.column, [...new Set(await cutsOf(term.column, term.count))], Number);
  const parts: string[] = [];
  for (const [place, column] of term.columns.entries()) {
    const cuts = await cutsOf(column, 2 ** ZORDER_BITS);
    parts.push(bandSql(column, cuts, (band) => interleaved(band, place, term.columns.length)));
  }
  return parts.join(' + ');
}

async function sortKeys(terms: readonly OrderTerm[], cutsOf: CutFinder): Promise<string[]> {
  const [keys, bands]: [string[], string[]] = [[], []];
  for (const term of terms) {
    const value = await termSql(term, cutsOf);
    const isBackwards = `(${bands.join(' + ')}) % 2 = 1`;
    if (bands.length === 0) keys.push(`(${value}) NULLS LAST`);
    else if (term.kind !== 'value') keys.push(`(${value}) * (1 - 2 * ((${bands.join(' + ')}) % 2))`);
    else {
      keys.push(`CASE WHEN NOT ${isBackwards} THEN ${value} END NULLS LAST`);
      keys.push(`CASE WHEN ${isBackwards} THEN ${value} END DESC NULLS FIRST`);
    }
    if (term.kind === 'bands') bands.push(value);
  }
  return keys;
}

/** Rows are sampled by their values, so that the cuts do not depend on the order in which they came. */
async function cutFinder(engine: Engine, source: string, rows: number, plan: StagedPlan): Promise<CutFinder> {
  const wanted = new Set(namesOf((plan.orderBy ?? []).flatMap(columnsOfTerm)).map(identifier));
  const isDrawn = `hash(${namesOf(plan.columns).map(identifier)}) % ${Math.ceil(rows / SAMPLE_ROWS)} = 0`;
  await engine.run(`CREATE OR REPLACE TABLE ${SAMPLE} AS SELECT ${[...wanted]} FROM (FROM ${source}) WHERE ${isDrawn}`);
  return async ({ name }, bands) => {
    const shares = Array.from({ length: bands - 1 }, (_, i) => cast(String((i + 1) / bands), 'DOUBLE'));
    const cuts = `unnest(quantile_disc(${identifier(name)}, [${shares}]))`;
    return (await engine.texts(`SELECT CAST(${cuts} AS VARCHAR) FROM ${SAMPLE}`)).flatMap(([cut]) => cut ?? []);
  };
}

/**
 * Replaces a table from `sortByKey` by one whose partitions have their rows in the plan's order, and gives its name. A
 * partition of one row group has nothing to gain from bands, and is ordered by their columns.
 */
export async function arrange(engine: Engine, staged: string, plan: StagedPlan): Promise<string> {
  const { key, orderBy = [], order = [], rowGroupRows = ROW_GROUP_ROWS, fileRows = Infinity } = plan;
  const { slice, position } = await slicerOf(engine, staged);
  const ascending = (values: readonly string[]): string[] => values.map((value) => `${value} NULLS LAST`);
  const ties = order.length > 0 ? ascending(order.map(identifier)) : [position];
  const plain = orderBy.flatMap((term) => (term.kind === 'value' ? term.column : columnsOfTerm(term)));
  const plainKeys = ascending([...namesOf(key).map(identifier), ...plain.map(keySql)]);
  const hasBands = orderBy.some(({ kind }) => kind !== 'value');

  const runs: { offset: number; rows: number; isBanded: boolean }[] = [];
  for (const { rows } of await stagedGroups(engine, staged, key)) {
    const [last, isBanded] = [runs.at(-1), hasBands && rows > Math.min(rowGroupRows, fileRows)];
    if (last && !last.isBanded && !isBanded) last.rows += rows;
    else runs.push({ offset: last ? last.offset + last.rows : 0, rows, isBanded });
  }
  const arranged = engine.freshName();
  await engine.run(`CREATE TABLE ${arranged} AS FROM ${staged} LIMIT 0`);
  try {
    for (const { offset, rows, isBanded } of runs) {
      const source = slice(offset, rows);
      const keys = isBanded ? await sortKeys(orderBy, await cutFinder(engine, source, rows, plan)) : plainKeys;
      await engine.run(`INSERT INTO ${arranged} FROM ${source} ORDER BY ${[...keys, ...ties].join(', ')}`);
    }
  } catch (error) {
    await engine.run(`DROP TABLE ${arranged}`);
    throw error;
  }
  await engine.run(`DROP TABLE ${staged}`);
  return arranged;
}
