import type { Relationship } from '@cadastre/contract/contract';
import { distinct, once } from '@cadastre/core/collections';
import { readConfig } from '@cadastre/workspace/config';
import type { Catalog } from '../catalog.ts';
import type { Contracts } from '../contracts/contracts.ts';
import type { Entry } from '../entry.ts';
import { type Unions, unionMember } from '../unions.ts';
import { productColumns, reportedColumns, unionColumns } from './column-edges.ts';
import type { ColumnEdge } from './columns.ts';
import { Datasets } from './datasets.ts';
import type { Flow } from './events/record.ts';
import { type Reported, reportedLineage } from './events/store.ts';
import { DirectedGraph, type Edge } from './graph.ts';
import { LineageNodes } from './nodes.ts';

/** Data flows from `from` to `to`. */
export interface LineageEdge extends Edge {
  /** What says so: a contract's `lineage` or a DatasetEvent, a union in `cadastre.yaml`, or a job's events. */
  readonly by: 'lineage' | 'union' | 'job';
}

/** From one table to another, with the job between them if there is one. */
export interface TableLink extends LineageEdge {
  readonly job?: string;
}

/** A column of `from` refers to a column of `to`. No data flows, so these are kept out of the graph. */
export interface RelationshipEdge extends Edge {
  readonly relationship: Relationship;
}

export interface Lineage {
  readonly nodes: LineageNodes;
  /** Of tables and jobs. */
  readonly graph: DirectedGraph<LineageEdge>;
  columns(): readonly ColumnEdge[];
  readonly relationships: readonly RelationshipEdge[];
}

/** An entry keeps its inputs, so an asset whose entity file is broken or on another machine still has them. */
function declaredEdges({ tables }: Contracts, nodes: LineageNodes): LineageEdge[] {
  return tables.flatMap(({ name, entry, contract }) => {
    const own = nodes.named(name).name;
    const { upstream, downstream = [] } = contract?.lineage ?? { upstream: entry?.inputs ?? [] };
    return [
      ...upstream.map((other): LineageEdge => ({ from: nodes.referredTo(other).name, to: own, by: 'lineage' })),
      ...downstream.map((other): LineageEdge => ({ from: own, to: nodes.referredTo(other).name, by: 'lineage' })),
    ];
  });
}

/** A member that is not in the catalog yet has no edge, and does not hide the others. */
function assetsMatching(catalog: Catalog, member: string): Entry[] {
  const { found, isValid } = unionMember(catalog, member);
  return isValid ? found : [];
}

function unionEdges(catalog: Catalog, unions: Unions, nodes: LineageNodes): LineageEdge[] {
  return Object.entries(unions).flatMap(([union, members]) => {
    const { name: to, kind } = nodes.named(union);
    const assets = kind === 'union' ? members.flatMap((member) => assetsMatching(catalog, member)) : [];
    return assets.map(({ name }): LineageEdge => ({ from: name, to, by: 'union' }));
  });
}

/** A flow between tables, and the node of its job. */
interface TableFlow {
  readonly flow: Flow;
  readonly job?: string;
}

function tableFlows(reported: readonly Reported[], datasets: Datasets, nodes: LineageNodes): TableFlow[] {
  const tableOf = (dataset: string): string => nodes.named(datasets.tableOf(dataset)).name;
  return reported.flatMap(({ job, flows }) => {
    const node = job && flows.length > 0 ? nodes.addJob(job) : undefined;
    return flows.map((flow) => ({
      flow: { ...flow, inputs: flow.inputs.map(tableOf), outputs: flow.outputs.map(tableOf) },
      job: node?.name,
    }));
  });
}

/** Without a job, a flow has one output at most. */
function reportedEdges({ flow: { inputs, outputs }, job }: TableFlow): LineageEdge[] {
  if (job === undefined)
    return outputs.flatMap((to) => inputs.map((from): LineageEdge => ({ from, to, by: 'lineage' })));
  return [
    ...inputs.map((from): LineageEdge => ({ from, to: job, by: 'job' })),
    ...outputs.map((to): LineageEdge => ({ from: job, to, by: 'job' })),
  ];
}

function build(contracts: Contracts, reported: readonly Reported[]): Lineage {
  const { catalog, tables } = contracts;
  const { unions } = readConfig(catalog.workspace);
  const datasets = new Datasets(contracts, reported);
  const nodes = new LineageNodes(contracts, Object.keys(unions), datasets);
  const [members, flows] = [unionEdges(catalog, unions, nodes), tableFlows(reported, datasets, nodes)];
  // Each source of edges is one item here. Where two give the same edge, the first is kept.
  const sources = [declaredEdges(contracts, nodes), members, flows.flatMap(reportedEdges)];
  const edges = distinct(sources.flat(), ({ from, to }) => JSON.stringify([from, to]));
  const columns = once((): ColumnEdge[] => {
    const known = distinct([
      ...catalog.entries.flatMap((entry) => productColumns(catalog, entry, nodes)),
      ...flows.flatMap(({ flow, job }) => reportedColumns(flow, job)),
    ]);
    return [...known, ...unionColumns(catalog, distinct(members), known)];
  });
  const relationships = tables.flatMap(({ name, contract }) =>
    (contract?.relationships ?? []).map((relationship) => ({
      from: nodes.named(name).name,
      to: nodes.referredTo(relationship.target_table).name,
      relationship,
    })),
  );
  const jobs = new Set(flows.flatMap(({ job }) => job ?? []));
  return { nodes, graph: new DirectedGraph(edges, jobs), columns, relationships };
}

const built = new WeakMap<Contracts, { readonly reported: readonly Reported[]; readonly lineage: Lineage }>();

/**
 * What each table of a workspace is made from. A union is a node between its members and whatever reads it, and a job
 * one between its inputs and its outputs. The same contracts give the same object until an event changes something.
 */
export async function lineageOf(contracts: Contracts): Promise<Lineage> {
  const [reported, last] = [await reportedLineage(contracts.catalog.workspace), built.get(contracts)];
  if (last?.reported === reported) return last.lineage;
  const lineage = build(contracts, reported);
  built.set(contracts, { reported, lineage });
  return lineage;
}

/** The tables that are made directly from one. A job that reads what it writes makes no link. */
export function linksFrom({ graph }: Lineage, from: string): TableLink[] {
  return graph.edgesFrom(from).flatMap((edge): TableLink[] => {
    if (edge.by !== 'job') return [edge];
    return graph.edgesFrom(edge.to).flatMap(({ to }) => (to === from ? [] : { from, to, by: edge.by, job: edge.to }));
  });
}
