import { groupBy } from '@cadastre/core/collections';
import { jsonText, parseJson } from '@cadastre/core/json';
import type { DatasetSource } from '@cadastre/mql/select';
import { type Dataset, didOf } from '../model.ts';
import type { Change, Sql, View } from './change.ts';
import type { FileSize } from './dialect.ts';

export interface DatasetRow extends Dataset {
  readonly id: number;
  /** An import made it and has not ended, so its flags do not yet hold against imports. */
  readonly isLoading: boolean;
}

export function publicDataset({ id, isLoading, ...dataset }: DatasetRow): Dataset {
  return dataset;
}

/** `rest` is what follows WHERE. */
export async function datasetsWhere(view: View, rest: Sql): Promise<DatasetRow[]> {
  const rows = await view.rows<[number, number, boolean, string]>(
    (s) => `SELECT id, file_count, is_loading, record FROM datasets WHERE ${rest(s)}`,
  );
  return rows.map(([id, file_count, isLoading, record]) => ({
    ...(parseJson(record) as unknown as Dataset),
    file_count,
    id,
    isLoading,
  }));
}

export async function findDataset(view: View, did: string): Promise<DatasetRow | undefined> {
  return (await datasetsWhere(view, (s) => s.among('did', [did])))[0];
}

function linkedDatasets(view: View, datasets: readonly DatasetRow[], side: 'parent' | 'child'): Promise<DatasetRow[]> {
  const ids = datasets.map(({ id }) => id);
  const own = side === 'parent' ? 'child' : 'parent';
  return datasetsWhere(
    view,
    (s) => `id IN (SELECT ${side} FROM subsets WHERE ${s.among(own, ids, 'INTEGER')}) ORDER BY did`,
  );
}

/** With the DIDs of their parents and children. */
export async function withRelatives(view: View, datasets: readonly DatasetRow[]): Promise<Dataset[]> {
  const ids = datasets.map(({ id }) => id);
  const side = async (own: string, other: string): Promise<(id: number) => string[]> => {
    const rows = await view.rows<[number, string]>(
      (s) =>
        `SELECT ${own}, did FROM subsets JOIN datasets ON id = ${other} WHERE ${s.among(own, ids, 'INTEGER')} ORDER BY did`,
    );
    const groups = groupBy(rows, ([id]) => id);
    return (id) => groups.get(id)?.map(([, did]) => did) ?? [];
  };
  const [parents, children] = [await side('child', 'parent'), await side('parent', 'child')];
  return datasets.map((row) => ({ ...publicDataset(row), parents: parents(row.id), children: children(row.id) }));
}

export function datasetSource(view: View, named: (did: string) => Promise<DatasetRow[]>): DatasetSource<DatasetRow> {
  return {
    candidates: (match) =>
      'name' in match
        ? named(didOf(match))
        : datasetsWhere(view, (s) =>
            match.namespace === undefined ? 'true' : s.among('namespace', [match.namespace]),
          ),
    childrenOf: (datasets) => linkedDatasets(view, datasets, 'child'),
    parentsOf: (dataset) => linkedDatasets(view, [dataset], 'parent'),
  };
}

const recordText = ({ file_count, ...record }: Dataset): string => jsonText(record);

export async function addDatasets(
  change: Change,
  datasets: readonly Dataset[],
  isLoading = false,
): Promise<DatasetRow[]> {
  if (datasets.length === 0) return [];
  const [last = 0] = await change.column<number>(() => 'SELECT coalesce(max(id), 0) FROM datasets');
  const cells = datasets.map((one, i) => [last + 1 + i, didOf(one), one.namespace, 0, isLoading, recordText(one)]);
  await change.transaction.insert('datasets', cells);
  return datasets.map((dataset, i) => ({ ...dataset, file_count: 0, id: last + 1 + i, isLoading }));
}

export async function saveDataset(change: Change, row: DatasetRow): Promise<void> {
  await change.run(
    (s) => `UPDATE datasets SET record = ${s.bind(recordText(publicDataset(row)))} WHERE id = ${row.id}`,
  );
}

export async function removeDataset(change: Change, { id }: DatasetRow): Promise<void> {
  await change.transaction.run(`DELETE FROM members WHERE dataset = ${id};
    DELETE FROM subsets WHERE parent = ${id} OR child = ${id}; DELETE FROM datasets WHERE id = ${id}`);
}

/** None of them may be a member already. */
export async function addMembers(change: Change, members: readonly (readonly [number, FileSize])[]): Promise<void> {
  await change.tables.addMembers(change, members);
  const byDataset = [...groupBy(members, ([dataset]) => dataset)];
  for (const [count, same] of groupBy(byDataset, ([, files]) => files.length)) {
    await change.transaction.run(
      `UPDATE datasets SET file_count = file_count + ${count} WHERE id IN (${same.map(([id]) => id)})`,
    );
  }
}

export async function removeMembers(change: Change, { id }: DatasetRow, numbers: readonly number[]): Promise<number> {
  const count = await change.run(
    (s) => `DELETE FROM members WHERE dataset = ${id} AND ${s.among('file', numbers, 'INTEGER')}`,
  );
  if (count) await change.transaction.run(`UPDATE datasets SET file_count = file_count - ${count} WHERE id = ${id}`);
  return count;
}

/** By file number, the datasets that it is in. */
export async function datasetsByFile(view: View, numbers: readonly number[]): Promise<Map<number, DatasetRow[]>> {
  const rows = await view.rows<[number, number]>(
    (s) => `SELECT file, dataset FROM members WHERE ${s.among('file', numbers, 'INTEGER')}`,
  );
  const ids = [...new Set(rows.map(([, dataset]) => dataset))];
  const byId = new Map((await datasetsWhere(view, (s) => s.among('id', ids, 'INTEGER'))).map((row) => [row.id, row]));
  return new Map(
    [...groupBy(rows, ([file]) => file)].map(([no, all]) => [no, all.flatMap(([, id]) => byId.get(id) ?? [])]),
  );
}
