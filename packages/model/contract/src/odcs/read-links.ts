import { sameName } from '@cadastre/core/text';
import { type Contract, RELATIONSHIP_TYPES, type Relationship } from '../contract.ts';
import type { Cursor } from './cursor.ts';
import { severityOf } from './read-field.ts';

/** An object of the document, and the contract made of it. Fields are in the order of its properties. */
export interface OdcsTable {
  readonly object: Cursor;
  readonly contract: Contract;
}

interface Target {
  readonly table: string;
  readonly column: string;
  /** Set if it is in this document. */
  readonly contract?: Contract;
}

export const goesBy = (element: Cursor, name: string): boolean =>
  ['name', 'physicalName', 'id'].some((key) => sameName(element.key(key).peek() ?? '', name));

/** Follows `table.column` or `schema/<id>/properties/<id>`. */
export function resolve(tables: readonly OdcsTable[], reference: string): Target | undefined {
  const match = /^\/?schema\/([^/]+)\/properties\/([^/]+)$/.exec(reference) ?? /^([^#]+)\.([^./]+)$/.exec(reference);
  const [, table, column] = match ?? [];
  if (!table || !column) return undefined;
  const found = tables.find(({ object }) => goesBy(object, table));
  if (!found) return { table, column };
  const { object, contract } = found;
  const properties = object.key('properties').items();
  const field = contract.fields[properties.findIndex((property) => goesBy(property, column))];
  return field && { table: contract.entity, column: field.name, contract };
}

/** Columns of one table. */
type End = Omit<Target, 'column'> & { readonly columns: readonly string[] };

function endAt(tables: readonly OdcsTable[], references: Cursor): End | undefined {
  const targets = (Array.isArray(references.value) ? references.items() : [references]).map((one) =>
    resolve(tables, one.peek() ?? ''),
  );
  const [first] = targets;
  const columns = targets.flatMap((one) => (one && one.table === first?.table ? one.column : []));
  return first && columns.length === targets.length ? { ...first, columns } : undefined;
}

const spelled = ({ columns }: End): string | string[] => (columns.length === 1 ? columns.join() : [...columns]);

function addRelationship(tables: readonly OdcsTable[], contract: Contract, link: Cursor, column?: string): undefined {
  const from =
    column === undefined ? endAt(tables, link.key('from')) : { table: contract.entity, columns: [column], contract };
  const to = endAt(tables, link.key('to'));
  const isReversed = from?.contract !== contract;
  const [own, other] = isReversed ? [to, from] : [from, to];
  if (own?.contract !== contract || !other) return link.lose('one of its ends cannot be found');
  if (own.columns.length !== other.columns.length) return link.lose('its ends do not have as many columns');
  for (const key of ['type', 'from', 'to']) link.key(key).take();
  const cardinality = link.custom('cardinality').peek();
  const stated = RELATIONSHIP_TYPES.find((type) => type === cardinality);
  const relationship: Relationship = {
    source_column: spelled(own),
    target_table: other.table,
    target_column: spelled(other),
    relationship_type: isReversed ? 'one-to-many' : (stated ?? 'many-to-one'),
    severity: severityOf(link.custom('severity')),
  };
  contract.relationships = [...(contract.relationships ?? []), relationship];
}

export function addRelationships(tables: readonly OdcsTable[]): void {
  for (const { object, contract } of tables) {
    for (const link of object.key('relationships').items()) addRelationship(tables, contract, link);
    for (const [i, property] of object.key('properties').items().entries()) {
      for (const link of property.key('relationships').items())
        addRelationship(tables, contract, link, contract.fields[i]?.name);
    }
  }
}
