import { type Column, findColumn, requireColumn } from '@cadastre/contract/columns';
import { canonical, parserOf } from '@cadastre/contract/values';
import { at, sum } from '@cadastre/core/collections';
import type { Engine } from '@cadastre/lake/query/engine';
import { identifier } from '@cadastre/lake/query/quote';
import { type Select, unionAll } from '@cadastre/lake/query/select';
import type { Slice, Tally } from './comparison.ts';
import { type Bounds, compareBounds, type Holder, hullOf } from './holder.ts';
import { hullsOf, type RowIdentity } from './row-identity.ts';

/** A `SELECT` of a holder's rows of the question, with at least these columns. */
export type RowsOf<E> = (holder: Holder<E>, columns: readonly Column[]) => Promise<string>;

/** A least and a greatest value, as the engine gives them. */
export function boundsOfTexts(type: string, texts: readonly (string | null)[]): Bounds | undefined {
  const [min, max] = texts.map((text) =>
    text === null ? undefined : { text: canonical(type, text) ?? text, scalar: parserOf(type)(text) ?? text },
  );
  return min && max && [min, max];
}

function valuesOf({ survey }: Holder, columns: readonly Column[]): string[] {
  return columns.map(
    ({ name, type }) => `TRY_CAST(${identifier(requireColumn(survey.columns, name).name)} AS ${type})`,
  );
}

/** Counts each holder's rows for each combination of some columns. Only a line for each pattern of counts leaves the engine. */
async function slicesBy<E>(
  engine: Engine,
  holders: readonly Holder<E>[],
  rowsOf: RowsOf<E>,
  columns: readonly Column[],
): Promise<Slice<E>[]> {
  const renamed = columns.map(({ type }, i) => ({ name: `c${i}`, type }));
  const selects: Select[] = [];
  for (const [i, holder] of holders.entries())
    selects.push({
      values: [String(i), ...valuesOf(holder, columns)],
      from: `FROM (${await rowsOf(holder, columns)})`,
    });
  const ranges = at(holders, 0).filters.flatMap((filter) => {
    const column = 'values' in filter ? undefined : findColumn(columns, filter.column);
    return column ? { ...column, name: filter.column, sql: `c${columns.indexOf(column)}` } : [];
  });
  const keys = renamed.map(({ name }) => name);
  const rows = unionAll([{ name: 'asset', type: 'INTEGER' }, ...renamed], selects);
  const counts = `SELECT ${['asset', ...keys]}, count(*) AS n FROM (${rows}) GROUP BY ALL`;
  const pattern = "array_to_string(list_sort(list(asset || ' ' || n)), ',') AS pattern";
  const ends = ranges.flatMap(({ sql }) => [`CAST(min(${sql}) AS VARCHAR)`, `CAST(max(${sql}) AS VARCHAR)`]);
  const lines = await engine.texts(
    `SELECT ${['pattern', 'count(*)', ...ends]} FROM (SELECT ${[...keys, pattern]} FROM (${counts}) GROUP BY ALL) ` +
      'WHERE pattern IS NOT NULL GROUP BY pattern ORDER BY pattern',
  );
  return lines.map(([text, times, ...values]) => {
    const pairs = String(text)
      .split(',')
      .map((pair) => pair.split(' ').map(Number));
    const held = new Map(pairs.map((pair) => [at(holders, at(pair, 0)).entry, at(pair, 1) * Number(times)]));
    const bounds = ranges.flatMap(({ name, type }, i) => {
      const found = boundsOfTexts(type, values.slice(2 * i, 2 * i + 2));
      return found ? [[name, found] as const] : [];
    });
    return { held, rows: [...held.values()].reduce((a, b) => Math.max(a, b)), bounds: new Map(bounds) };
  });
}

/** Whether a holder's bounds on some column suggest other rows than the rest have, though its counts agree with theirs. */
function boundsDiffer(holders: readonly Holder[], whole: readonly Holder[], column: Column): boolean {
  const hulls = hullsOf(holders, column).filter((hull) => hull !== undefined);
  const all = hullOf(hulls);
  if (!all || hulls.length < holders.length) return true;
  return hulls.some(([min, max], i) => {
    if (compareBounds(min, all[0]) === 0 && compareBounds(max, all[1]) === 0) return false;
    // An asset with a single value there may be a part that the others lack.
    return whole.includes(at(holders, i)) || compareBounds(min, max) === 0;
  });
}

/** Compares the holders' rows in storage: by counts, and where those leave doubt, row by row. */
export async function tallyRows<E>(
  engine: Engine,
  rowsOf: RowsOf<E>,
  holders: readonly Holder<E>[],
  { counted, others }: RowIdentity,
): Promise<Tally<E>> {
  const columns = [...counted, ...others];

  /** Counts settle it if no two assets meet, or if some have every row and the others agree with their counts exactly. */
  const isSettledBy = async (slices: readonly Slice<E>[]): Promise<boolean> => {
    if (others.length === 0 || slices.every(({ held }) => held.size === 1)) return true;
    if (slices.some(({ held, rows }) => [...held.values()].some((own) => own < rows))) return false;
    const whole = holders.filter(({ entry }) => slices.every(({ held }) => held.has(entry)));
    if (whole.length === 0 || others.some((column) => boundsDiffer(holders, whole, column))) return false;
    if (whole.length === 1) return true;
    // Each of these is about to be offered in place of the others, so they have to be the same rows.
    const checksums: string[] = [];
    for (const holder of whole)
      checksums.push(`SELECT sum(hash(${valuesOf(holder, columns)})) FROM (${await rowsOf(holder, columns)})`);
    return new Set((await engine.texts(checksums.join(' UNION ALL '))).flat()).size === 1;
  };

  let slices = await slicesBy(engine, holders, rowsOf, counted);
  if (!(await isSettledBy(slices))) slices = await slicesBy(engine, holders, rowsOf, columns);
  const totals = new Map<E, number>();
  for (const [entry, rows] of slices.flatMap(({ held }) => [...held]))
    totals.set(entry, (totals.get(entry) ?? 0) + rows);
  return { slices, totals, rows: sum(slices, ({ rows }) => rows) };
}
