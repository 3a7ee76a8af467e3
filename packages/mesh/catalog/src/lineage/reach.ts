import { columnsIn } from '@cadastre/contract/table-rules';
import { distinct, groupBy } from '@cadastre/core/collections';
import { fold, sameName } from '@cadastre/core/text';
import type { Catalog } from '../catalog.ts';
import type { Contracts } from '../contracts/contracts.ts';
import type { Entry } from '../entry.ts';
import { inputName } from '../products/majors.ts';
import type { ColumnEdge } from './columns.ts';
import { type LineageEdge, lineageOf, linksFrom, type TableLink } from './lineage.ts';

/** A change that breaks the readers of some of an asset's columns or, without `columns`, all its readers. */
export interface Breakage {
  readonly asset: string;
  readonly columns?: readonly string[];
}

export interface Reached {
  readonly asset: string;
  readonly owner: string | null;
  /** The asset that it depends on, and how. */
  readonly through: string;
  readonly by: LineageEdge['by'] | 'relationship';
  /** The job that makes it, where `by` is `job`. */
  readonly job?: string;
}

/** The columns of an asset that a product uses, or `undefined` if it has not said. */
export function usesOf(catalog: Catalog, consumer: Entry | undefined, asset: string): string[] | undefined {
  const own = Object.entries(consumer?.columnLineage?.uses ?? {}).filter(([input]) =>
    isInput(catalog, consumer, input, asset),
  );
  return own.length ? own.flatMap(([, columns]) => columns) : undefined;
}

function isInput(catalog: Catalog, consumer: Entry | undefined, input: string, asset: string): boolean {
  const name = inputName(catalog, consumer?.madeFrom, input);
  return sameName(catalog.named(name)[0]?.name ?? name, asset);
}

/** Folded names of columns, or `all`. */
type Broken = ReadonlySet<string> | 'all';

/** Which of a consumer's own columns a breakage takes with it. `between` has the column edges of the link's two tables. */
function passedOn(catalog: Catalog, link: TableLink, between: readonly ColumnEdge[], broken: Broken): Broken {
  if (broken === 'all' || link.by === 'union') return broken;
  // A manifest says all that its product uses. Events say it only for their own job, and only if they name a column.
  const isDeclared = usesOf(catalog, catalog.named(link.to)[0], link.from) !== undefined;
  const known = between.filter(({ job }) => isDeclared || link.job === undefined || link.job === job);
  if (!isDeclared && known.length === 0) return 'all';
  const fed = known.filter(({ fromColumn }) => broken.has(fold(fromColumn))).map(({ toColumn }) => toColumn);
  return fed.includes(null) ? 'all' : new Set((fed as string[]).map(fold));
}

/** What some changes break, nearest first. Lineage is followed to its end, through the columns that are used; a relationship is one step. */
export async function reachOf(contracts: Contracts, breakages: readonly Breakage[]): Promise<Reached[]> {
  const lineage = await lineageOf(contracts);
  const { nodes, relationships } = lineage;
  const [columnsFrom, referring] = [
    groupBy(lineage.columns(), ({ from }) => from),
    groupBy(relationships, ({ to }) => to),
  ];
  const state = new Map<string, Broken>();
  const queue: string[] = [];
  const add = (name: string, more: Broken): void => {
    const known = state.get(name) ?? new Set();
    if (known === 'all' || (more !== 'all' && [...more].every((column) => known.has(column)))) return;
    state.set(name, more === 'all' ? more : new Set([...known, ...more]));
    queue.push(name);
  };
  for (const { asset, columns } of breakages)
    add(nodes.named(asset).name, columns ? new Set(columns.map(fold)) : 'all');
  const starts = new Set(queue);
  const reached: Omit<Reached, 'owner'>[] = [];
  for (const through of queue) {
    const broken = state.get(through) as Broken;
    const columnsTo = groupBy(columnsFrom.get(through) ?? [], ({ to }) => to);
    for (const link of linksFrom(lineage, through)) {
      const { to, by, job } = link;
      const own = passedOn(contracts.catalog, link, columnsTo.get(to) ?? [], broken);
      if (own !== 'all' && own.size === 0) continue;
      reached.push({ asset: to, through, by, ...(job !== undefined && { job }) });
      add(to, own);
    }
    for (const { from, relationship } of referring.get(through) ?? [])
      if (broken === 'all' || columnsIn(relationship.target_column).some((column) => broken.has(fold(column))))
        reached.push({ asset: from, through, by: 'relationship' });
  }
  return distinct(
    reached.filter(({ asset }) => !starts.has(asset)),
    ({ asset }) => asset,
  ).map(({ asset, ...how }) => ({ asset, owner: nodes.named(asset).owner, ...how }));
}
