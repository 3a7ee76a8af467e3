import type { Catalog } from '@cadastre/catalog/catalog';
import type { Declaration } from '@cadastre/catalog/contracts/entity-files';
import type { Entry } from '@cadastre/catalog/entry';
import type { Contract } from '@cadastre/contract/contract';
import type { DbtProject } from '@cadastre/contract/dbt/manifest';
import { assetNameIn, type DbtOrigin, dbtOriginOf } from '@cadastre/contract/dbt/origin';
import { type DbtTable, tablesOf } from '@cadastre/contract/dbt/tables';
import { groupBy } from '@cadastre/core/collections';
import { few, fold, sameName } from '@cadastre/core/text';
import { shortPath } from '@cadastre/system/paths';
import { readConfig } from '@cadastre/workspace/config';
import type { Imported, Lock } from './lock-file.ts';
import type { Named } from './translate.ts';

type Sources = Contract['sources'];

/** A table with its name, its file and its asset. */
export interface Placement extends Named {
  /** The entity file that it has, or takes over. */
  readonly file?: Declaration;
  readonly last?: Imported;
  readonly review: readonly string[];
}

type Slot = { -readonly [Key in keyof Placement]: Placement[Key] } & {
  asset?: Entry;
  /** The name that its asset is expected to have. */
  awaited?: string;
  review: string[];
};

export const originOf = (declaration: Declaration | undefined): DbtOrigin | undefined =>
  dbtOriginOf(declaration?.outline.sources);
const lastSources = ({ last }: Slot): Sources => last?.dbt.sources as Sources;

/** Decides which file, asset and name each table of a project has. What an earlier import or a person chose stays. */
class Placer {
  readonly slots: Slot[];
  private readonly claimed = new Set<Declaration | Entry>();
  /** Contracts by their asset, or by their table's folded name where the catalog lacks that. */
  private readonly holders: Map<Entry | string | undefined, Declaration[]>;
  private readonly byName: Map<string, Declaration[]>;
  /** The tables that could go by each folded name of an asset. */
  private readonly rivals: Map<string, { table: DbtTable }[]>;
  private readonly firstNames: Map<string, DbtTable[]>;

  constructor(
    private readonly project: DbtProject,
    private readonly catalog: Catalog,
    private readonly declarations: readonly Declaration[],
    private readonly lock: Lock,
  ) {
    const tables = tablesOf(project);
    this.slots = tables.map((table) => ({ table, review: [] }));
    this.holders = groupBy(declarations, ({ outline }) => {
      const table = assetNameIn(outline.sources);
      return table && (this.assetNamed(table) ?? fold(table));
    });
    this.byName = groupBy(declarations, ({ outline }) => fold(outline.entity ?? ''));
    const claims = tables.flatMap((table) =>
      [...new Set(table.assetNames.flat().map(fold))].map((name) => ({ name, table })),
    );
    this.rivals = groupBy(claims, ({ name }) => name);
    this.firstNames = groupBy(tables, ({ names }) => fold(names[0] ?? ''));
  }

  /** Files of the project whose nodes are gone. A copy of a node's file is people's own. */
  get orphans(): Declaration[] {
    const taken = new Set(this.slots.map(({ file }) => originOf(file)?.node));
    return this.declarations.filter((one) => {
      const origin = originOf(one);
      return origin?.project === this.project.name && !taken.has(origin.node);
    });
  }

  findFiles(): void {
    const byNode = groupBy(this.declarations, (one) => originOf(one)?.node);
    for (const slot of this.slots) {
      const { node, members } = slot.table;
      const files = members.flatMap(({ id }) => byNode.get(id) ?? []);
      const ours = files.filter((file) => originOf(file)?.project === this.project.name);
      const own = ours.find(({ outline }) => outline.entity === this.lock.nodes.get(node.id)?.dbt.entity) ?? ours[0];
      // A project's manifest also has the public models of those that it depends on.
      const file = own ?? (node.package_name === this.project.name ? files[0] : undefined);
      if (file) this.take(slot, file);
      else if (files[0]) this.passOver(slot, files[0]);
    }
  }

  findAsset(slot: Slot): void {
    const { table, file } = slot;
    const isFree = (name: string): boolean => {
      const holder = this.holderOf(name, file);
      const [origin, asset] = [originOf(holder), this.assetNamed(name)];
      if (this.rivals.get(fold(name))?.length !== 1 || (asset && this.claimed.has(asset))) return false;
      if (!holder) return !(file && asset?.origin.kind === 'package');
      if (file || this.claimed.has(holder)) return holder === file;
      return !origin || origin.project === this.project.name || sameName(origin.relation ?? '', table.relation ?? '');
    };
    const lists = table.assetNames.map((names) => names.filter(isFree));
    const found = lists.flat().find((name) => this.assetNamed(name) ?? this.holderOf(name));
    slot.asset = this.assetNamed(found);
    if (slot.asset) this.claimed.add(slot.asset);
    // Another entity's name is no safe guess at that of an asset.
    const isApart = (name: string): boolean => (this.firstNames.get(fold(name))?.[0] ?? table) === table;
    slot.awaited = found ?? lists.flatMap((names) => names.filter(isApart).slice(-1))[0];
    const holder = found === undefined || file ? undefined : this.holderOf(found);
    if (holder) this.adopt(slot, holder);
    else if (slot.asset?.origin.kind === 'package')
      Object.assign(slot, {
        name: slot.asset.name,
        passedOver: `${slot.asset.name} is a product, with a contract of its own`,
      });
  }

  /** An entity file with the table's name is about it, unless that has another asset. */
  findNamesake(slot: Slot): void {
    const [first = ''] = slot.table.names;
    const [file] = this.byName.get(fold(first)) ?? [];
    if (!file || !slot.table.relation || this.claimed.has(file)) return;
    const isOurs = (originOf(file)?.project ?? this.project.name) === this.project.name;
    if (isOurs && !(slot.asset && this.assetNamed(assetNameIn(file.outline.sources)))) this.adopt(slot, file);
  }

  keepDeleted(slot: Slot): void {
    slot.last = this.lock.nodes.get(slot.table.node.id);
    if (!slot.last) return;
    slot.name = slot.asset?.name;
    slot.passedOver = 'its entity file was deleted. --force writes it again';
  }

  chooseNames(): void {
    const { unions } = readConfig(this.catalog.workspace);
    const taken = new Set([...this.byName.keys(), ...Object.keys(unions).map(fold)]);
    const assets = new Set(this.catalog.names.map(fold));
    for (const slot of this.slots.filter(isOpen)) {
      const isFree = (name: string): boolean =>
        !taken.has(fold(name)) && (!assets.has(fold(name)) || sameName(name, slot.asset?.name ?? ''));
      const { names, node } = slot.table;
      let name = names.find(isFree) ?? node.id;
      for (let copy = 2; !isFree(name); copy++) name = `${node.id}_${copy}`;
      taken.add(fold(name));
      slot.name = name;
    }
  }

  setSources(slot: Slot, isForced: boolean): void {
    const { table, file, asset, awaited } = slot;
    const [last, now] = [lastSources(slot), file?.outline.sources];
    const dbt = { project: this.project.name, node: table.node.id, relation: table.relation };
    const isChosen = file && !isForced && (now?.file !== undefined || assetNameIn(now) !== assetNameIn(last));
    // A fresh clone has no catalog, and a table that has gone from the catalog has to fail its checks.
    const isKept =
      !asset && last?.lakehouse && dbtOriginOf(last)?.relation?.split('.').at(-1) === table.relation?.split('.').at(-1);
    if (isChosen || isKept)
      slot.sources = { lakehouse: last?.lakehouse, dbt: { ...dbt, table: dbtOriginOf(last)?.table } };
    else if (asset) slot.sources = { lakehouse: { table: asset.name }, dbt };
    else {
      slot.sources = { dbt: { ...dbt, table: awaited } };
      const near = table.assetNames.flat().flatMap((name) => this.catalog.named(name));
      const names = [
        ...new Set(near.filter((one) => !this.claimed.has(one) && !this.holders.has(one)).map(({ name }) => name)),
      ];
      if (names.length > 0)
        slot.review.push(`sources: its table may be ${few(names)}. If so, add lakehouse: { table: … }`);
    }
  }

  private assetNamed(name: string | undefined): Entry | undefined {
    const [asset, other] = name === undefined ? [] : this.catalog.named(name);
    return other ? undefined : asset;
  }

  private holderOf(name: string, own?: Declaration): Declaration | undefined {
    const all = this.holders.get(this.assetNamed(name) ?? fold(name));
    return all?.find((one) => one === own) ?? all?.[0];
  }

  private take(slot: Slot, file: Declaration): void {
    this.claimed.add(file);
    Object.assign(slot, { file, name: file.outline.entity, last: this.lock.nodes.get(originOf(file)?.node ?? '') });
  }

  private passOver(slot: Slot, { file, outline }: Declaration): void {
    Object.assign(slot, {
      name: outline.entity,
      passedOver: `its table has a contract already, in ${shortPath(file)}`,
    });
  }

  /** Takes over people's entity file, or that of a node that was renamed. People take one back by removing `sources.dbt`. */
  private adopt(slot: Slot, file: Declaration): void {
    const origin = originOf(file);
    const isOurs = origin ? origin.project === this.project.name : !this.lock.nodes.has(slot.table.node.id);
    if (file.spelling === 'entity' && isOurs) this.take(slot, file);
    else {
      this.passOver(slot, file);
      slot.last = this.lock.nodes.get(slot.table.node.id);
    }
  }
}

const isOpen = ({ file, passedOver }: Slot): boolean => !file && !passedOver;

export function place(
  project: DbtProject,
  catalog: Catalog,
  declarations: readonly Declaration[],
  lock: Lock,
  isForced: boolean,
): { placements: readonly Placement[]; orphans: readonly Declaration[] } {
  const placer = new Placer(project, catalog, declarations, lock);
  const { slots } = placer;
  placer.findFiles();
  for (const slot of slots) if (!slot.passedOver) placer.findAsset(slot);
  for (const slot of slots.filter(isOpen)) placer.findNamesake(slot);
  // With none of its files left, the project is imported anew.
  if (!isForced && slots.some(({ file, last }) => file && last))
    for (const slot of slots.filter(isOpen)) placer.keepDeleted(slot);
  placer.chooseNames();
  for (const slot of slots) if (!slot.passedOver) placer.setSources(slot, isForced);
  return { placements: slots, orphans: placer.orphans };
}
