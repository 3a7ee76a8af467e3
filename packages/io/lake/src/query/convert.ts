import {
  type Branch,
  leafOf,
  mapLeaves,
  parseType,
  type TypeTree,
  typeText,
  UNTYPED,
} from '@cadastre/contract/type-tree';
import { at } from '@cadastre/core/collections';
import { clipped, fold } from '@cadastre/core/text';
import { isWideDecimal, plainType } from '../files/physical.ts';
import { convertScalar } from './convert-scalar.ts';
import { cast, identifier } from './quote.ts';
import { failure, refusal, typeAdvice } from './refusal.ts';

/** The time that DuckDB takes to bind nested lambdas doubles with each level. */
const MAX_LISTS = 16;

/**
 * For each child of a nested type, where its value comes from: the stored field at a position, or else some SQL. Without
 * this, a struct's fields match by name.
 */
export type Sources = readonly ({ readonly position: number; readonly inner?: Sources } | string)[];

export interface Target {
  /** The column, for messages. */
  readonly name: string;
  readonly type: string;
  /** The user chose the type, so values may be rounded to it. */
  readonly isChosen?: boolean;
  readonly sources?: Sources;
}

/** A type without the leaves that DuckDB has no name for. Text holds those exactly. */
function nameable(tree: TypeTree): TypeTree {
  return mapLeaves(tree, (leaf) =>
    leaf.type === UNTYPED || isWideDecimal(leaf.type) || plainType(leaf.type) !== leaf.type ? leafOf('VARCHAR') : leaf,
  );
}

/**
 * SQL for a value as another type, at any depth. It fails, with a message that names the column, on a value that would
 * change. DuckDB's own cast would round it, and refuses structs with no field in common.
 */
export function convert(expression: string, stored: string, { name, type, isChosen, sources }: Target): string {
  if (stored === type && !sources) return expression;
  const guarded = (value: string, from: TypeTree, to: TypeTree, converted: string): string => {
    const [source, target] = [typeText(from), typeText(to)];
    const cause = `it has a value of type ${clipped(source)} that ${clipped(target)} ${isChosen ? 'cannot hold' : 'would change'}`;
    const message = refusal(name, cause, typeAdvice(name, stored, type));
    return `coalesce(${converted}, CASE WHEN ${value} IS NOT NULL THEN ${failure(message, target)} END)`;
  };

  const branch = (value: string, from: Branch, to: Branch, depth: number, given?: Sources): string => {
    const item = `item_${depth}`;
    const child = (sql: string, i: number): string => {
      const source = given?.[i];
      const inner = typeof source === 'object' ? source.inner : undefined;
      return visit(sql, at(from.children, i).tree, at(to.children, i).tree, depth + 1, inner);
    };
    if (to.kind === 'list') return `list_transform(${value}, lambda ${item}: ${child(item, 0)})`;
    if (to.kind === 'map') {
      const entry = `{key: ${child(`${item}.key`, 0)}, value: ${child(`${item}.value`, 1)}}`;
      return `map_from_entries(list_transform(map_entries(${value}), lambda ${item}: ${entry}))`;
    }
    const positions = new Map(from.children.map((field, i) => [fold(field.name), i]));
    const fields = to.children.map((field, i) => {
      const position = positions.get(fold(field.name));
      const source = given?.[i] ?? (position === undefined ? cast('NULL', typeText(field.tree)) : { position });
      const stored = ({ position, inner }: Exclude<Sources[number], string>): string =>
        visit(
          `struct_extract_at(${value}, ${position + 1})`,
          at(from.children, position).tree,
          field.tree,
          depth,
          inner,
        );
      const sql = typeof source === 'string' ? source : stored(source);
      return `${identifier(field.name)}: ${sql}`;
    });
    return `CASE WHEN ${value} IS NOT NULL THEN {${fields.join(', ')}} END`;
  };

  /** Spark stores a variant as a plain struct of its two parts. */
  const variantOf = (value: string, { children }: Branch): string => {
    const [metadata, bytes] = ['metadata', 'value'].map(
      (part) => children.findIndex((child) => child.name === part) + 1,
    );
    if (!metadata || !bytes || children.length !== 2) {
      const cause =
        'a file has it shredded (the feature variantShredding) with no VARIANT annotation, which is not supported';
      return failure(refusal(name, cause, 'Select the other columns.'), 'VARIANT');
    }
    const encoded = `struct_extract_at(${value}, ${metadata}) || struct_extract_at(${value}, ${bytes})`;
    return `CASE WHEN ${value} IS NOT NULL THEN variant_bytes_to_variant(${encoded}) END`;
  };

  const visit = (value: string, from: TypeTree, to: TypeTree, depth: number, given?: Sources): string => {
    const target = typeText(to);
    if (typeText(from) === target && !given) return value;
    if (from.kind === 'leaf' && from.type === UNTYPED) return cast('NULL', target);
    if (from.kind === 'leaf' && to.kind === 'leaf') {
      const isParsed = isChosen && from.type === 'VARCHAR' && to.type === 'JSON';
      if (isParsed) return `CASE WHEN json_valid(${value}) THEN ${cast(value, 'JSON')} ELSE to_json(${value}) END`;
      const { value: converted, exact } = convertScalar(value, from.type, to.type);
      return exact ? guarded(value, from, to, isChosen ? converted : exact) : converted;
    }
    if (from.kind === 'struct' && target === 'VARIANT') return variantOf(value, from);
    if (depth >= MAX_LISTS && from.kind !== 'leaf') {
      const cause = `its lists and maps are nested past the limit of ${MAX_LISTS} levels for a conversion`;
      return failure(refusal(name, cause, 'Select the other columns.'), target);
    }
    if (from.kind !== 'leaf' && from.kind === to.kind) return branch(value, from, to, depth, given);
    if (from.kind !== 'leaf' && (target === 'JSON' || target === 'VARCHAR')) {
      const json = `to_json(${visit(value, from, nameable(from), depth)})`;
      return cast(json, target);
    }
    // A file that holds no value here had no say in the type. Text that the user gives a nested type is JSON.
    const isJson = isChosen && from.kind === 'leaf' && ['VARCHAR', 'JSON'].includes(from.type);
    const parsed = isJson ? `try(${cast(cast(value, 'JSON'), target)})` : cast('NULL', target);
    return guarded(value, from, to, parsed);
  };
  return visit(expression, parseType(stored), parseType(type), 0, sources);
}
