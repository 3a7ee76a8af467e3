import { findColumn } from '@cadastre/contract/columns';
import { columnsIn } from '@cadastre/contract/table-rules';
import { distinct, groupBy } from '@cadastre/core/collections';
import { fold, sameName } from '@cadastre/core/text';
import type { Catalog } from '../catalog.ts';
import type { Contracts } from '../contracts/contracts.ts';
import type { Entry } from '../entry.ts';
import { inputName } from '../products/majors.ts';
import { type LineageEdge, lineageOf } from './lineage.ts';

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

/** Which of a consumer's own columns a breakage takes with it. */
function passedOn(catalog: Catalog, consumer: Entry | undefined, asset: string, broken: Broken): Broken {
  const uses = usesOf(catalog, consumer, asset);
  if (broken === 'all' || !uses || !consumer) return 'all';
  const sources = Object.entries(consumer.columnLineage?.sources ?? {});
  const fedBy = (column: string): string[] =>
    sources.flatMap(([own, from]) =>
      from.some((one) => sameName(one.column, column) && isInput(catalog, consumer, one.input, asset)) ? fold(own) : [],
    );
  const fed = uses.filter((column) => broken.has(fold(column))).map(fedBy);
  // A column that feeds none only chooses rows, on which every column depends.
  return fed.some((own) => own.length === 0) ? 'all' : new Set(fed.flat());
}

/** What some changes break, nearest first. Lineage is followed to its end, through the columns that are used; a relationship is one step. */
export function reachOf(contracts: Contracts, breakages: readonly Breakage[]): Reached[] {
  const { catalog } = contracts;
  const { nodes, graph, relationships } = lineageOf(contracts);
  const [feeding, referring] = [groupBy(graph.edges, ({ from }) => from), groupBy(relationships, ({ to }) => to)];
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
    for (const { to, by } of feeding.get(through) ?? []) {
      const own = by === 'union' ? broken : passedOn(catalog, catalog.named(to)[0], through, broken);
      if (own !== 'all' && own.size === 0) continue;
      reached.push({ asset: to, through, by });
      add(to, own);
    }
    for (const { from, relationship } of referring.get(through) ?? [])
      if (broken === 'all' || columnsIn(relationship.target_column).some((column) => broken.has(fold(column))))
        reached.push({ asset: from, through, by: 'relationship' });
  }
  return distinct(
    reached.filter(({ asset }) => !starts.has(asset)),
    ({ asset }) => asset,
  ).map(({ asset, through, by }) => ({ asset, owner: nodes.named(asset).owner, through, by }));
}

/** The columns of an input that a table's own column shows the values of. Where that is not recorded, it is the one of the same name. */
export function valueSources(catalog: Catalog, entry: Entry, column: string): { entry: Entry; column: string }[] {
  const recorded = Object.entries(entry.columnLineage?.sources ?? {}).find(([own]) => sameName(own, column))?.[1];
  const sources =
    recorded?.filter(({ isIndirect }) => !isIndirect) ?? (entry.inputs ?? []).map((input) => ({ input, column }));
  return sources.flatMap((source) => {
    const [input] = catalog.named(inputName(catalog, entry.madeFrom, source.input));
    return input && findColumn(input.columns, source.column) ? { entry: input, column: source.column } : [];
  });
}
