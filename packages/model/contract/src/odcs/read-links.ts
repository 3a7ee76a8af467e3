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

const MINUTES: readonly (readonly [RegExp, number])[] = [
  [/^(s|secs?|seconds?)$/, 1 / 60],
  [/^(m|mins?|minutes?)$/, 1],
  [/^(h|hrs?|hours?)$/, 60],
  [/^(d|days?)$/, 1440],
  [/^(w|weeks?)$/, 7 * 1440],
  [/^(y|yrs?|years?)$/, 365 * 1440],
];

const goesBy = (element: Cursor, name: string): boolean =>
  ['name', 'physicalName', 'id'].some((key) => sameName(element.key(key).peek() ?? '', name));

/** Follows `table.column` or `schema/<id>/properties/<id>`. */
function resolve(tables: readonly OdcsTable[], reference: string): Target | undefined {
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

function addRelationship(tables: readonly OdcsTable[], contract: Contract, link: Cursor, column?: string): undefined {
  const ends = ['from', 'to'].map((key) =>
    Array.isArray(link.key(key).value) ? link.key(key).items() : [link.key(key)],
  );
  if (ends.some((end) => end.length > 1)) return link.lose('a relationship of several columns is not checked');
  const [written, to] = ends.map(([end]) => resolve(tables, end?.peek() ?? ''));
  const from = column === undefined ? written : { table: contract.entity, column, contract };
  const isReversed = from?.contract !== contract;
  const [own, other] = isReversed ? [to, from] : [from, to];
  if (own?.contract !== contract || !other) return link.lose('one of its ends cannot be found');
  for (const key of ['type', 'from', 'to']) link.key(key).take();
  const cardinality = link.custom('cardinality').peek();
  const stated = RELATIONSHIP_TYPES.find((type) => type === cardinality);
  const relationship: Relationship = {
    source_column: own.column,
    target_table: other.table,
    target_column: other.column,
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

/** Turns each promise of latency into the freshness of the table that it names. */
export function addFreshness(tables: readonly OdcsTable[], document: Cursor): void {
  for (const promise of document.key('slaProperties').items()) {
    if (!/^(latency|ly|freshness)$/i.test(promise.key('property').peek() ?? '')) continue;
    const element = promise.key('element').peek() ?? document.key('slaDefaultElement').text() ?? '';
    // With one table, a column's name is enough.
    const alone = tables.length === 1 && !element.includes('.') ? `${tables[0]?.object.key('name').peek()}.` : '';
    const target = resolve(tables, alone + element);
    const table = tables.find(({ contract }) => contract === target?.contract);
    const field = table?.contract.fields.find(({ name }) => name === target?.column);
    const unit = promise.key('unit').peek()?.toLowerCase() ?? '';
    const minutes = Number(promise.key('value').peek()) * (MINUTES.find(([pattern]) => pattern.test(unit))?.[1] ?? 0);
    if (!table || !field) promise.lose(`"${element}" is no column of this document, so freshness is not checked`);
    else if (!(minutes > 0)) promise.lose('it needs a value above 0 and a unit such as m, h or d');
    else if (table.contract.freshness) promise.lose('the table has a promise of freshness already');
    else {
      for (const key of ['property', 'value', 'unit', 'element']) promise.key(key).take();
      field.freshness_indicator = true;
      table.contract.freshness = {
        sla_minutes: minutes,
        severity: severityOf(table.object.custom('freshnessSeverity')),
      };
    }
  }
}
