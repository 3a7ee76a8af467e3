import { ownerOf } from '@cadastre/contract/owner';
import { fold } from '@cadastre/core/text';
import type { Contracts } from '../contracts/contracts.ts';
import type { Datasets } from './datasets.ts';
import type { RunState } from './events/record.ts';
import type { Reported } from './events/store.ts';

export interface LineageJob {
  readonly namespace: string;
  readonly name: string;
  /** The newest event that told how a run stood. */
  readonly lastRun: { readonly id: string; readonly state: RunState['state']; readonly at: string } | null;
}

export interface LineageNode {
  /** The one spelling that edges use. */
  readonly name: string;
  /** A `reference` has a contract and no catalog entry. An `external` one is only named by contracts or events. */
  readonly kind: 'asset' | 'reference' | 'union' | 'external' | 'job';
  readonly owner: string | null;
  readonly job?: LineageJob;
}

/** Finds the node that a name stands for, in any letter case. A name that nothing has becomes an external node. */
export class LineageNodes {
  private readonly byName = new Map<string, LineageNode>();
  private readonly byEntity = new Map<string, LineageNode>();
  private readonly jobs = new Map<string, LineageNode>();

  constructor(
    private readonly contracts: Contracts,
    unions: readonly string[],
    private readonly datasets: Datasets,
  ) {
    for (const { name, entry, contract } of contracts.tables) {
      const owner = ownerOf(contract, entry);
      const node = this.add({ name, kind: entry ? 'asset' : 'reference', owner });
      if (contract) this.byEntity.set(fold(contract.entity), node);
    }
    for (const name of unions) this.add({ name, kind: 'union', owner: null });
    for (const name of datasets.tables) this.add({ name, kind: 'external', owner: null });
  }

  get names(): string[] {
    return [...new Set([...this.byName.values(), ...this.jobs.values()].map(({ name }) => name))];
  }

  /** By a node's own name, or else by any other that it has. */
  named(name: string): LineageNode {
    return this.jobs.get(name) ?? this.byName.get(fold(name)) ?? this.byEntity.get(fold(name)) ?? this.resolve(name);
  }

  /** By a name in a contract, where an entity's name comes before a table's, as in `Contracts.target`. */
  referredTo(name: string): LineageNode {
    const known = this.byEntity.get(fold(name)) ?? this.byName.get(fold(name));
    if (known) return known;
    const node = this.resolve(name);
    this.byName.set(fold(name), node);
    return node;
  }

  /** The nodes that a user may mean by a name, which may also be a job's own. It adds none. */
  matching(name: string): LineageNode[] {
    const known = this.jobs.get(name) ?? this.byName.get(fold(name)) ?? this.byEntity.get(fold(name));
    const tables = known ? [known] : this.otherwiseNamed(name);
    return tables.length > 0 ? tables : [...this.jobs.values()].filter(({ job }) => job?.name === name);
  }

  addJob({ namespace, name, lastRun }: NonNullable<Reported['job']>): LineageNode {
    const last = lastRun ? { id: lastRun.run, state: lastRun.state, at: new Date(lastRun.at).toISOString() } : null;
    const job = { namespace, name, lastRun: last };
    const node: LineageNode = { name: `job:${namespace}/${name}`, kind: 'job', owner: null, job };
    this.jobs.set(node.name, node);
    return node;
  }

  private resolve(name: string): LineageNode {
    const [only, other] = this.otherwiseNamed(name);
    return only && !other ? only : { name, kind: 'external', owner: null };
  }

  /** By the end of an asset's path, a location, or a name that events have for a table. */
  private otherwiseNamed(name: string): LineageNode[] {
    const assets = this.contracts.catalog.named(name).map((entry) => entry.name);
    const tables = assets.length > 0 ? assets : this.datasets.tablesNamed(name);
    return [...new Set(tables.flatMap((table) => this.byName.get(fold(table)) ?? []))];
  }

  /** The first node with a name keeps it, so a table hides a union of the same name. */
  private add(node: LineageNode): LineageNode {
    const first = this.byName.get(fold(node.name)) ?? node;
    this.byName.set(fold(node.name), first);
    return first;
  }
}
