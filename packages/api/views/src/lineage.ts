import { traceColumns } from '@cadastre/catalog/lineage/columns';
import { DIRECTIONS, type Direction } from '@cadastre/catalog/lineage/graph';
import type { Lineage } from '@cadastre/catalog/lineage/lineage';
import type { LineageNode } from '@cadastre/catalog/lineage/nodes';
import { namesOf } from '@cadastre/contract/columns';
import { distinct } from '@cadastre/core/collections';
import { InputError } from '@cadastre/core/errors';
import { suggest } from '@cadastre/core/suggest';
import { few, sameName } from '@cadastre/core/text';
import type { LineageTrace } from './schemas/graph.ts';
import type { Snapshot } from './snapshot.ts';

export class UnknownTableError extends InputError {}

export interface TraceOptions {
  /** The most steps from table to table. By default, any number. */
  readonly depth?: number;
  /** Follow only this column in `columns`. */
  readonly column?: string;
}

export function nodeNamed({ nodes }: Lineage, name: string): LineageNode {
  const found = nodes.matching(name);
  if (!found[0]) throw new UnknownTableError(`Unknown table "${name}". ${suggest(name, nodes.names)}`);
  if (found.length === 1) return found[0];
  throw new InputError(`"${name}" could be ${few(found.map((node) => node.name))}. Use one of those names.`);
}

function refuseUnknownColumn(snapshot: Snapshot, lineage: Lineage, table: string, column: string): void {
  const { contract } = snapshot.tables.find(({ name }) => name === table) ?? {};
  const known = distinct([
    ...namesOf(snapshot.assetsByName.get(table)?.columns ?? []),
    ...namesOf(contract?.fields ?? []),
    ...lineage.columns().flatMap(({ from, fromColumn }) => (from === table ? fromColumn : [])),
    ...lineage.columns().flatMap(({ to, toColumn }) => (to === table && toColumn) || []),
  ]);
  if (!known.some((name) => sameName(name, column)))
    throw new InputError(`No column "${column}" of ${table} is known. ${suggest(column, known)}`);
}

/** All that leads to a table or a job, and all that it leads to. The command, the API and the agents' tool give this. */
export async function traceLineage(
  snapshot: Snapshot,
  asked: string,
  { depth, column }: TraceOptions = {},
): Promise<LineageTrace> {
  const lineage = await snapshot.lineage();
  const { graph, nodes } = lineage;
  const { name, kind } = nodeNamed(lineage, asked);
  if (column !== undefined) refuseUnknownColumn(snapshot, lineage, name, column);
  const reached = DIRECTIONS.flatMap((direction) =>
    graph.walk(direction, [name], depth).map((step) => ({ ...step, direction, node: nodes.named(step.name) })),
  ).sort((a, b) => a.distance - b.distance);
  const tables = reached.flatMap(({ node, direction, distance, through, edge }): LineageTrace['tables'] => {
    if (node.kind === 'job') return [];
    const job = edge.by !== 'job' ? null : direction === 'upstream' ? edge.to : edge.from;
    return [{ ...node, kind: node.kind, troubled: snapshot.isTroubled(node), direction, distance, through, job }];
  });
  const jobs = reached.flatMap(({ node, direction, distance }): LineageTrace['jobs'] => {
    const [inputs, outputs] = [graph.edgesTo(node.name), graph.edgesFrom(node.name)];
    if (!node.job) return [];
    const ends = { inputs: inputs.map(({ from }) => from), outputs: outputs.map(({ to }) => to) };
    return [{ id: node.name, ...node.job, direction, distance, ...ends }];
  });
  const namesTo = (side: Direction): string[] => tables.flatMap((one) => (one.direction === side ? one.name : []));
  const columns =
    kind === 'job'
      ? lineage
          .columns()
          .flatMap((edge) => (edge.job === name ? { ...edge, direction: DIRECTIONS[1], distance: 1 } : []))
      : DIRECTIONS.flatMap((direction) => traceColumns(lineage.columns(), direction, [name, column ?? null], depth));
  return {
    name,
    kind,
    upstream: namesTo('upstream'),
    downstream: namesTo('downstream'),
    tables,
    jobs,
    columns,
    problems: snapshot.overview().problems,
  };
}
