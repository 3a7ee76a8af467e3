import { clipped } from '@cadastre/core/text';
import type { Contract, Unchecked } from '../contract.ts';
import type { Cursor } from './cursor.ts';
import { severityOf } from './read-field.ts';
import type { OdcsTable } from './read-links.ts';
import { metricOf } from './read-rules.ts';
import { targetsOf } from './read-sla.ts';

/** Keys of an object or a property that say what it is, and ask nothing of its values. Any other key may be a rule. */
const DESCRIPTIVE = new Set([
  ...['id', 'name', 'physicalName', 'physicalType', 'businessName', 'description', 'dataGranularityDescription'],
  ...['authoritativeDefinitions', 'tags', 'customProperties', 'classification', 'criticalDataElement', 'examples'],
  ...['encryptedName', 'transformSourceObjects', 'transformLogic', 'transformDescription'],
  ...['partitioned', 'partitionKeyPosition', 'primaryKeyPosition'],
]);

/** Values that every row satisfies. */
const ALLOWS_ALL: Record<string, unknown> = {
  required: false,
  unique: false,
  primaryKey: false,
  uniqueItems: false,
  minItems: 0,
  minProperties: 0,
  minLength: 0,
};

/** Options that say how a value is stored. The others limit it. */
const isStorageOption = (key: string, { value }: Cursor): boolean =>
  key === 'timezone' || key === 'defaultTimezone' || (key === 'format' && /^(f32|f64)$/.test(String(value)));

const statements = (place: Cursor): [string, Cursor][] =>
  place.entries().filter(([key, one]) => one.exists && ALLOWS_ALL[key] !== one.value && !key.startsWith('x-'));

const stated = (rule: string, place: Cursor): Unchecked => ({ rule, definition: JSON.stringify(place.exact()) });

function qualityRules(rule: Cursor): Unchecked[] {
  const kind = metricOf(rule) ?? rule.key('type').peek() ?? 'library';
  if (rule.isCarried) {
    const ignored = statements(rule.key('arguments')).filter(([, argument]) => !argument.isCarried);
    return ignored.map(([key, argument]) => stated(`argument ${key} of the ${kind} rule`, argument));
  }
  const [name, description] = [rule.key('name').peek(), rule.key('description').peek()];
  const severity = severityOf(rule.key('severity'));
  // An export writes such rules, so they come back as they were.
  if (kind === 'text' && name) return [{ rule: name, definition: description || undefined, severity }];
  const title = name || rule.key('id').peek() || description?.trim().replace(/\s+/g, ' ');
  return [{ ...stated(`${kind} rule${title ? ` "${clipped(title, 60)}"` : ''}`, rule), severity }];
}

function foreignKey(link: Cursor): Unchecked {
  const to = [link.key('to').exact() ?? 'nothing'].flat().join(', ');
  return { ...stated(`foreign key to ${clipped(to, 200)}`, link), severity: severityOf(link.custom('severity')) };
}

const nameOf = (property: Cursor): string => property.key('physicalName').peek() || property.key('name').peek() || '';

/** The rules of an object or a property that were not carried. Of a nested property only the type is. */
function rulesIn(element: Cursor, level: 'object' | 'column' | 'nested'): Unchecked[] {
  const below = (member: Cursor, name: string): Unchecked[] =>
    rulesIn(member, 'nested').map((one) => ({ ...one, rule: `${name}: ${one.rule}` }));
  return statements(element).flatMap(([key, place]) => {
    switch (key) {
      case 'quality':
        return place.items().flatMap(qualityRules);
      case 'relationships':
        return place.items().flatMap((link) => (link.isCarried ? [] : foreignKey(link)));
      case 'logicalTypeOptions':
        return statements(place).flatMap(([option, value]) =>
          isStorageOption(option, value) || (level === 'column' && value.isCarried) ? [] : stated(option, value),
        );
      case 'items':
        return below(place, 'items');
      case 'properties':
        return level === 'object' ? [] : place.items().flatMap((member) => below(member, nameOf(member)));
      case 'primaryKey':
        return level === 'column' ? [] : stated(key, place);
      case 'physicalType':
        // With a logical type, that one is checked.
        return level === 'object' || element.key('logicalType').exists || place.isCarried ? [] : stated(key, place);
      default:
        return DESCRIPTIVE.has(key) || place.isCarried ? [] : stated(key, place);
    }
  });
}

function add(contract: Contract, rules: readonly Unchecked[]): void {
  for (const rule of rules) {
    contract.unchecked ??= [];
    contract.unchecked.push(rule);
  }
}

/** Gives each contract the document's rules that it could not take. It runs last, when all else has been carried. */
export function addUnchecked(tables: readonly OdcsTable[], document: Cursor): void {
  for (const { object, contract } of tables) {
    const properties = object.key('properties').items();
    for (const [i, property] of properties.entries()) {
      const { name: column, severity } = contract.fields[i] ?? {};
      add(
        contract,
        rulesIn(property, 'column').map((one) => ({ ...one, column, severity: one.severity ?? severity })),
      );
    }
    add(contract, [...rulesIn(object, 'object'), ...document.key('quality').items().flatMap(qualityRules)]);
  }
  for (const promise of document.key('slaProperties').items()) {
    if (promise.isCarried) continue;
    const rule = stated(`SLA property ${promise.key('property').peek() ?? ''}`.trim(), promise);
    const targets = targetsOf(tables, promise, document);
    // A promise that names no column of the document is one about all its tables.
    if (!targets.every(({ field }) => field)) for (const { contract } of tables) add(contract, [rule]);
    else for (const { table, field } of targets) if (table) add(table.contract, [{ ...rule, column: field?.name }]);
  }
}
