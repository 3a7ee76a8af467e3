import type { DbtNode } from '@cadastre/contract/dbt/manifest';
import { groupBy } from '@cadastre/core/collections';
import { fold } from '@cadastre/core/text';

export const REFERENCE = /\b(ref|source)\s*\(([^()]*)\)/;

const plainRelation = (written: string): string => fold(written.replace(/["`[\]\s]/g, ''));

/** Finds the node that `ref(…)`, `source(…)` or a relation's name stands for. */
export class References {
  private readonly byName: Map<string, DbtNode[]>;
  private readonly byRelation: Map<string, DbtNode[]>;

  constructor(nodes: readonly DbtNode[]) {
    const tables = nodes.filter(({ kind }) => kind !== 'exposure');
    this.byName = groupBy(tables, ({ source_name, name }) => JSON.stringify([source_name, name]));
    this.byRelation = groupBy(tables, ({ relation_name = '' }) => plainRelation(relation_name));
  }

  /** Where packages or versions share a name, what the asker depends on tells which is meant. */
  find(written: string, asker: DbtNode): DbtNode | undefined {
    const [, call, inside = ''] = REFERENCE.exec(written) ?? [];
    if (!call) return written ? this.byRelation.get(plainRelation(written))?.[0] : undefined;
    const [, rest = inside, version] = /^(.*),\s*v(?:ersion)?\s*=\s*['"]?([^'"\s]+)['"]?\s*$/s.exec(inside) ?? [];
    if (!/^\s*(['"])[^'"]+\1\s*(,\s*(['"])[^'"]+\3\s*)?$/.test(rest)) return undefined;
    const [name, scope] = [...rest.matchAll(/['"]([^'"]+)['"]/g)].map(([, word]) => word).reverse();
    const named = this.byName.get(JSON.stringify([call === 'source' ? scope : undefined, name])) ?? [];
    const fitting = named.filter(
      (one) =>
        (call === 'source' || scope === undefined || one.package_name === scope) &&
        one.version === (version ?? one.latest_version),
    );
    const found = fitting.length > 1 ? fitting.filter(({ id }) => asker.depends_on.nodes.includes(id)) : fitting;
    return found.length === 1 ? found[0] : undefined;
  }
}
