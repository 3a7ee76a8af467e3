import { statSync } from 'node:fs';
import { type Column, findColumn, kindOf, namesOf } from '@cadastre/contract/columns';
import { at, sum } from '@cadastre/core/collections';
import { sameName } from '@cadastre/core/text';
import { derivedValue } from '@cadastre/cost/derive';
import type { KeyColumn } from '@cadastre/cost/key';
import type { Term } from '@cadastre/cost/key-search';
import { termsOf } from '@cadastre/cost/key-terms';
import { ROW_GROUP_ROWS } from '@cadastre/cost/layout';
import type { Dimension } from '@cadastre/cost/layouts/moves';
import type { RankedColumn } from '@cadastre/cost/layouts/ranks';
import { leavesOf } from '@cadastre/cost/predicate';
import { readStructure } from '@cadastre/lake/files/parquet/row-groups';
import { identifier, literal } from '@cadastre/lake/query/quote';
import { DiskStorage } from '@cadastre/storage/disk/disk';
import { splitPath, withSlashes } from '@cadastre/system/paths';
import type { Case } from '../case.ts';
import type { Sample } from '../sample.ts';
import type { Query } from '../workload.ts';
import { cellsIn, type StoredLayout } from './stored.ts';

/** In smaller row groups, dictionaries and headers take more than they would after a rewrite. */
const LEAST_GROUP_ROWS = 16_000;

/** The stored size of each column: as the files have it or, where they cannot tell, in one row group that is written for the purpose. */
export async function cellsPerRow(
  { rows }: Case,
  columns: readonly Column[],
  stored: StoredLayout | undefined,
): Promise<Map<string, number>> {
  const known = new Map(columns.map(({ name }) => [name, stored?.cellsPerRow(name, LEAST_GROUP_ROWS)]));
  const unknown = namesOf(columns).filter((name) => known.get(name) === undefined);
  if (unknown.length > 0) {
    const file = withSlashes(rows.engine.scratchPath());
    const first = `SELECT ${unknown.map(identifier)} FROM (${await rows.relation()}) LIMIT ${ROW_GROUP_ROWS}`;
    await rows.engine.run(`COPY (${first}) TO ${literal(file)} (FORMAT parquet)`);
    const { folder, name: path } = splitPath(file);
    const { groups } = await readStructure(new DiskStorage(folder), { path, bytes: statSync(file).size });
    const written = sum(groups, (group) => group.rows);
    for (const [i, name] of unknown.entries())
      known.set(name, sum(groups, (group) => cellsIn(at(group.columns, i))) / written);
  }
  return known as Map<string, number>;
}

export async function rankedColumns(
  sample: Sample,
  columns: readonly Column[],
  queries: readonly Query[],
): Promise<RankedColumn[]> {
  const leaves = queries.flatMap(({ predicate }) => leavesOf(predicate));
  const ranked: RankedColumn[] = [];
  for (const column of columns) {
    const constants = leaves.flatMap((leaf) =>
      leaf.kind === 'compare' && leaf.column === column.name ? leaf.value : [],
    );
    ranked.push(await sample.ranksOf(column, [...new Set(constants)]));
  }
  return ranked;
}

/** The more of a sample's values it has only once, the more there are that it lacks. */
export function valuesIn({ ranks, size }: RankedColumn, weight: number): number {
  const counts = new Int32Array(size + 1);
  for (const rank of ranks) (counts[rank] as number)++;
  let [seen, single] = [0, 0];
  for (const count of counts) {
    if (count > 0) seen++;
    if (count === 1) single++;
  }
  return Math.round(seen + ((weight - 1) * single * single) / ranks.length);
}

export function dimensionOf({ personal, workload }: Case, column: Column, values: number, maxFiles: number): Dimension {
  const isPersonal = personal.some((name) => sameName(name, column.name));
  const terms = termsOf(column, values, workload.queries, isPersonal);
  const isKey = values <= maxFiles && kindOf(column.type) !== 'float';
  const keys = [...terms.filter(({ derived }) => derived), ...terms.filter(({ derived }) => !derived && isKey)];
  const isLookedUp = workload.queries.some(({ predicate }) =>
    leavesOf(predicate).some((leaf) => leaf.kind === 'compare' && leaf.op === '=' && leaf.column === column.name),
  );
  return { column, values, keys, isLookedUp };
}

/** A term from a finer one of the same column, if it follows from that. */
function coarsened(fine: Term, column: KeyColumn): Term | undefined {
  const [from, to] = [fine.column.derived, column.derived];
  if (!from || !to || from.source.name !== to.source.name) return undefined;
  const { transform } = to;
  const isBucket =
    typeof transform === 'number' && typeof from.transform === 'number' && from.transform % transform === 0;
  if (!isBucket && !(from.transform === 'day' && typeof transform === 'string')) return undefined;
  const coarse = fine.values.map((value) => {
    if (value === null) return null;
    return isBucket
      ? String(Number(value) % transform)
      : (derivedValue({ source: fine.column, transform }, value) ?? null);
  });
  const values = [...new Set(coarse)];
  const places = new Map(values.map((value, i) => [value, i]));
  const codes = coarse.map((value) => places.get(value) ?? 0);
  return { column, values, codes: fine.codes.map((code) => codes[code] as number) };
}

/** The values of derived columns in the sample. `columns` has the coarser of a column's terms first. */
export async function derivedTerms(sample: Sample, columns: readonly KeyColumn[]): Promise<Term[]> {
  const terms: Term[] = [];
  for (const column of columns.toReversed()) {
    if (
      !column.derived ||
      findColumn(
        terms.map((term) => term.column),
        column.name,
      )
    )
      continue;
    const known = terms.reduce<Term | undefined>((found, fine) => found ?? coarsened(fine, column), undefined);
    terms.push(known ?? (await sample.termOf(column)));
  }
  return terms;
}
