import type { Column } from '@cadastre/contract/columns';
import type { ColumnSource } from '@cadastre/contract/manifest';
import { distinct } from '@cadastre/core/collections';
import { fold, sameName } from '@cadastre/core/text';
import { type Expression, type TableNode, walk } from './syntax.ts';

/** A table that a statement may name. */
export interface KnownColumns {
  readonly name: string;
  readonly columns: readonly Column[];
}

interface Output {
  /** Left out where the engine chooses it, and the column may then stand for any number of them. */
  readonly name?: string;
  readonly sources: readonly ColumnSource[];
}

interface Relation {
  readonly alias: string;
  readonly columns: readonly Output[];
}

interface Scope {
  readonly relations: readonly Relation[];
  readonly clauses: ReadonlyMap<string, readonly Output[]>;
  readonly outer?: Scope;
}

interface Node extends Expression, Omit<TableNode, 'type' | 'left' | 'right' | 'alias'> {
  readonly left?: Node;
  readonly right?: Node;
  readonly node?: Node;
  readonly subquery?: Node;
  readonly subquery_type?: string;
  readonly cte_name?: string;
  readonly cte_map?: { readonly map?: readonly { key: string; value: { aliases?: string[]; query: Node } }[] };
  readonly setop_type?: string;
  readonly setop_all?: boolean;
  readonly select_list?: readonly Node[];
  readonly from_table?: Node;
  readonly modifiers?: readonly { readonly type: string; readonly distinct_on_targets?: unknown }[];
  readonly aggregate_handling?: string;
  readonly relation_name?: string;
  readonly columns?: boolean;
  readonly exclude_list?: readonly string[];
  readonly qualified_exclude_list?: readonly { readonly table: string; readonly column: string }[];
  readonly replace_list?: readonly { readonly key: string; readonly value: Node }[];
  readonly rename_list?: readonly { readonly key: { readonly column: string }; readonly value: string }[];
}

const COUNTS = ['count', 'approx_count_distinct'];
/** The parts of a call that choose and order its rows. */
const INDIRECT = ['filter', 'order_bys', 'partitions', 'orders', 'arg_orders'];

const sourcesOf = (outputs: readonly Output[]): ColumnSource[] => outputs.flatMap(({ sources }) => sources);
const indirectly = (sources: readonly ColumnSource[]): ColumnSource[] =>
  sources.map((one) => ({ ...one, isIndirect: true }));

function tidy(sources: readonly ColumnSource[]): ColumnSource[] {
  const directFirst = sources.toSorted((a, b) => Number(a.isIndirect ?? false) - Number(b.isIndirect ?? false));
  return distinct(directFirst, ({ input, column }) => JSON.stringify([input, column]));
}

/** `COLUMNS(…)`, and `unnest` of a struct, give several columns. */
function maySpread(item: Node): boolean {
  const parts: Record<string, unknown>[] = [];
  walk(item, (part) => parts.push(part), 'subquery');
  return parts.some((part) => part.class === 'STAR' || part.function_name === 'unnest');
}

function named(outputs: readonly Output[], name: string): Output[] {
  // The engine tells two columns of one name apart by a number.
  const plain = name.replace(/[_:]\d+$/, '');
  const exact = outputs.filter((one) => one.name === undefined || sameName(one.name, name));
  const repeated = outputs.filter((one) => one.name !== undefined && sameName(one.name, plain));
  return repeated.length > 1 ? [...exact, ...repeated] : exact;
}

/**
 * Follows the columns of known tables through a statement. Whatever it does not understand is taken to depend on every
 * column that it could, so a source may be named needlessly and is never missed.
 */
export class ColumnTrace {
  private readonly needed: ColumnSource[] = [];
  private readonly outputs: readonly Output[];

  constructor(
    statement: object,
    private readonly tables: readonly KnownColumns[],
  ) {
    this.outputs = this.query(statement as Node, { relations: [], clauses: new Map() });
  }

  /** The columns without which the statement would not run. A `*` alone needs none. */
  get referred(): ColumnSource[] {
    return tidy(this.needed.map(({ input, column }) => ({ input, column })));
  }

  /** What a column of the result is made from, or any of them. */
  sourcesOf(column?: string): ColumnSource[] {
    return tidy(sourcesOf(column === undefined ? this.outputs : named(this.outputs, column)));
  }

  private need(outputs: readonly Output[]): ColumnSource[] {
    const sources = sourcesOf(outputs);
    for (const source of sources) this.needed.push(source);
    return sources;
  }

  private renamed(outputs: readonly Output[], aliases: readonly string[] = []): readonly Output[] {
    if (aliases.length === 0) return outputs;
    const all = this.need(outputs);
    const isExact = outputs.every(({ name }) => name !== undefined);
    const first = aliases.map((name, i) => ({ name, sources: isExact ? (outputs[i]?.sources ?? []) : all }));
    return [...first, ...(isExact ? outputs.slice(aliases.length) : outputs)];
  }

  private query(tree: Node, outer: Scope): readonly Output[] {
    const node = tree.node ?? tree;
    const clauses = new Map(outer.clauses);
    for (const { key, value } of node.cte_map?.map ?? [])
      clauses.set(
        fold(key),
        this.renamed(this.query(value.query, { ...outer, clauses: new Map(clauses) }), value.aliases),
      );
    const scope = { ...outer, clauses };
    if (node.type === 'SELECT_NODE') return this.select(node, scope);
    if (!node.left || !node.right) return this.opaque(node, scope);
    const left = this.query(node.left, scope);
    if (node.type === 'RECURSIVE_CTE_NODE') {
      clauses.set(fold(node.cte_name ?? ''), [{ sources: sourcesOf(left) }]);
      return [{ sources: tidy(this.need([...left, ...this.query(node.right, scope)])) }];
    }
    const right = this.query(node.right, scope);
    const isByName = node.setop_type === 'UNION_BY_NAME';
    if (!isByName || !node.setop_all) this.need([...left, ...right]);
    const isAligned = left.length === right.length;
    const merged = isByName
      ? [...left, ...right]
      : left.map(({ name, sources }, i) => {
          const others = sourcesOf(isAligned ? right.slice(i, i + 1) : right);
          return { name, sources: tidy([...sources, ...(node.setop_type === 'EXCEPT' ? indirectly(others) : others)]) };
        });
    this.expression(node.modifiers, { relations: [{ alias: '', columns: merged }], clauses, outer });
    return merged;
  }

  private select(node: Node, outer: Scope): Output[] {
    const relations = this.from(node.from_table, outer);
    const scope = { relations, clauses: outer.clauses, outer };
    const outputs: Output[] = [];
    // An alias can be used further on in the same select list, where no table has such a column.
    const withAliases = (): Scope => ({
      ...scope,
      outer: { ...outer, relations: [{ alias: '', columns: [...outputs] }], outer },
    });
    for (const item of node.select_list ?? []) {
      if (item.class === 'STAR' && !item.columns) outputs.push(...this.star(item, withAliases()));
      else {
        const name = maySpread(item) ? undefined : (item.alias ?? item.column_names?.at(-1));
        outputs.push({ name, sources: tidy(this.expression(item, withAliases())) });
      }
    }
    const { select_list, from_table, cte_map, ...rest } = node;
    this.expression(rest, withAliases());
    const isDistinct = node.modifiers?.some(
      ({ type, distinct_on_targets }) => type === 'DISTINCT_MODIFIER' && !distinct_on_targets,
    );
    if (isDistinct || node.aggregate_handling === 'FORCE_AGGREGATES') this.need(outputs);
    return outputs;
  }

  private star(item: Node, scope: Scope): Output[] {
    const {
      relation_name: owner,
      exclude_list = [],
      qualified_exclude_list = [],
      replace_list = [],
      rename_list = [],
    } = item;
    const relations = scope.relations.filter(({ alias }) => owner === undefined || sameName(alias, owner));
    if (owner !== undefined && relations.length === 0) return [{ sources: this.reference([owner], scope) }];
    const mentioned = [
      ...exclude_list,
      ...replace_list.map(({ key }) => key),
      ...rename_list.map(({ key }) => key.column),
    ];
    for (const name of mentioned) this.reference([owner ?? [], name].flat(), scope);
    for (const { table, column } of qualified_exclude_list) this.reference([table, column], scope);
    return relations.flatMap(({ alias, columns }) =>
      columns.flatMap((column): Output | Output[] => {
        const isIt = (name: string): boolean => column.name !== undefined && sameName(name, column.name);
        if (
          exclude_list.some(isIt) ||
          qualified_exclude_list.some((one) => sameName(one.table, alias) && isIt(one.column))
        )
          return [];
        const replaced = replace_list
          .filter(({ key }) => column.name === undefined || isIt(key))
          .map(({ key, value }) => ({ name: key, sources: this.expression(value, scope) }));
        if (column.name === undefined) return [column, ...replaced];
        return (
          replaced[0] ?? { ...column, name: rename_list.find(({ key }) => isIt(key.column))?.value ?? column.name }
        );
      }),
    );
  }

  private from(node: Node | undefined, scope: Scope): Relation[] {
    if (!node || node.type === 'EMPTY') return [];
    if (node.type === 'JOIN') {
      const left = this.from(node.left, scope);
      const right = this.from(node.right, { relations: left, clauses: scope.clauses, outer: scope });
      const both = { relations: [...left, ...right], clauses: scope.clauses, outer: scope };
      const namesIn = (side: Relation[]): string[] =>
        side.flatMap(({ columns }) => columns.flatMap(({ name }) => name ?? []));
      const common =
        node.ref_type === 'NATURAL'
          ? namesIn(left).filter((name) => namesIn(right).some((other) => sameName(other, name)))
          : [];
      for (const name of [...common, ...(node.using_columns ?? [])]) this.reference([name], both);
      this.expression(node.condition, both);
      return /^(SEMI|ANTI)$/.test(node.join_type ?? '') ? left : both.relations;
    }
    const columns =
      node.type === 'BASE_TABLE'
        ? this.table(node, scope)
        : node.type === 'SUBQUERY' && node.subquery
          ? this.query(node.subquery, scope)
          : this.opaque(node, scope);
    return [{ alias: node.alias ?? node.table_name ?? '', columns: this.renamed(columns, node.column_name_alias) }];
  }

  private table({ schema_name, table_name = '' }: Node, { clauses }: Scope): readonly Output[] {
    const clause = schema_name ? undefined : clauses.get(fold(table_name));
    const table = [`${schema_name}/${table_name}`, table_name].flatMap((name) =>
      this.tables.filter((one) => sameName(one.name, name)),
    )[0];
    return (
      clause ??
      table?.columns.map(({ name }) => ({ name, sources: [{ input: table.name, column: name }] })) ?? [{ sources: [] }]
    );
  }

  /** A pivot, a list of values or a table function. */
  private opaque(node: Node, scope: Scope): Output[] {
    const sources = this.expression(node, scope);
    walk(node, (part) => {
      const { type, function_name = '' } = part as unknown as Node;
      if (type === 'BASE_TABLE') sources.push(...this.need(this.table(part as unknown as Node, scope)));
      const hidden = /^(query|query_table|histogram(_values)?|json_execute_serialized_sql)$/i.test(function_name);
      for (const { name } of hidden ? this.tables : [])
        sources.push(...this.need(this.table({ table_name: name } as Node, { ...scope, clauses: new Map() })));
      if (hidden) sources.push(...this.need([...scope.clauses.values()].flat()));
    });
    return [{ sources: tidy(sources) }];
  }

  private reference(names: readonly string[], scope: Scope | undefined): ColumnSource[] {
    if (!scope) return [];
    const { relations } = scope;
    const columnsOf = (alias: string): Output[] =>
      relations.filter((one) => sameName(one.alias, alias)).flatMap(({ columns }) => columns);
    const [first = ''] = names;
    const qualified = names.slice(1).flatMap((name, i) => named(columnsOf(names[i] ?? ''), name));
    const plain = qualified.length
      ? qualified
      : named(
          relations.flatMap(({ columns }) => columns),
          first,
        );
    const isCertain = plain.some(({ name }) => name !== undefined);
    // A table's own name stands for its whole row.
    const row = !isCertain && names.length === 1 ? columnsOf(first) : [];
    return [...this.need([...plain, ...row]), ...(isCertain ? [] : this.reference(names, scope.outer))];
  }

  private expression(tree: unknown, scope: Scope): ColumnSource[] {
    if (typeof tree !== 'object' || tree === null) return [];
    const node = tree as Node;
    if (node.class === 'COLUMN_REF') return this.reference(node.column_names ?? [], scope);
    if (node.class === 'STAR' || node.class === 'POSITIONAL_REFERENCE')
      return this.need(scope.relations.flatMap(({ columns }) => columns));
    if (node.node) return this.need(this.query(node, scope));
    if (node.subquery_type === 'EXISTS' && node.subquery) {
      this.query(node.subquery, scope);
      return [];
    }
    const isCount = COUNTS.includes(node.function_name?.toLowerCase() ?? '');
    return Object.entries(node).flatMap(([key, child]) => {
      const sources = this.expression(child, scope);
      return isCount || INDIRECT.includes(key) ? indirectly(sources) : sources;
    });
  }
}
