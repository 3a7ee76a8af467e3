import { clipped, fold, sameName } from '@cadastre/core/text';
import type { Contract, Field, Severity } from '../contract.ts';
import type { Cursor } from './cursor.ts';
import { severityOf } from './read-field.ts';
import { goesBy, type OdcsTable } from './read-links.ts';
import { isSqlRule, limitOf, loseRule, metricOf, numberIn } from './read-rules.ts';
import { offendersIn } from './sql.ts';

const operatorsOf = (rule: Cursor): [string, Cursor][] => rule.entries().filter(([key]) => key.startsWith('must'));

/** Critical goes without saying. */
function ownSeverity(rule: Cursor): Severity | undefined {
  const severity = severityOf(rule.key('severity'));
  return severity === 'critical' ? undefined : severity;
}

function take(rule: Cursor): true {
  for (const key of ['type', 'metric', 'rule', 'unit', ...operatorsOf(rule).map(([name]) => name)])
    rule.key(key).take();
  return true;
}

/** The least and most whole numbers that an operator allows. */
function countsAllowed(operator: string, { value }: Cursor): readonly number[] {
  const [first = Number.NaN, second = Number.NaN] = [value].flat().map(numberIn);
  const allowed: Record<string, readonly number[]> = {
    mustBe: [Math.ceil(first), Math.floor(first)],
    mustBeGreaterThan: [Math.floor(first) + 1, Infinity],
    mustBeGreaterOrEqualTo: [Math.ceil(first), Infinity],
    mustBeLessThan: [0, Math.ceil(first) - 1],
    mustBeLessOrEqualTo: [0, Math.floor(first)],
    mustBeBetween: [Math.ceil(first), Math.floor(second)],
  };
  return allowed[operator] ?? [Number.NaN, Number.NaN];
}

/** A contract has one count of rows, so rules on it join only if they have one severity. */
function addRowCount(contract: Contract, rule: Cursor): boolean {
  const known = contract.row_count;
  const ranges = operatorsOf(rule).map(([operator, limit]) => countsAllowed(operator, limit));
  const min = Math.max(known?.min ?? 0, ...ranges.map(([least = 0]) => least));
  const max = Math.min(known?.max ?? Infinity, ...ranges.map(([, most = 0]) => most));
  const isInRows = /^rows?$/i.test(rule.key('unit').peek() ?? 'rows');
  if (ranges.length === 0 || !isInRows || !(min <= max) || !Number.isSafeInteger(min)) return false;
  const severity = ownSeverity(rule);
  if (known && known.severity !== severity) return false;
  const hasMax = Number.isSafeInteger(max);
  contract.row_count = { min: min > 0 || !hasMax ? min : undefined, max: hasMax ? max : undefined, severity };
  return take(rule);
}

function addKey(contract: Contract, columns: string[], severity?: Severity): void {
  contract.unique_keys = [...(contract.unique_keys ?? []), severity ? { columns, severity } : columns];
}

function addDuplicatesRule({ object, contract }: OdcsTable, rule: Cursor): boolean {
  const [listed, properties] = [rule.key('arguments').key('properties'), object.key('properties').items()];
  const columns = listed
    .items()
    .flatMap((name) => contract.fields[properties.findIndex((one) => goesBy(one, name.peek() ?? ''))]?.name ?? []);
  if (columns.length === 0 || columns.length < listed.items().length || limitOf(rule)?.max !== 0) return false;
  addKey(contract, columns, ownSeverity(rule));
  listed.take();
  return take(rule);
}

function addSqlRule(contract: Contract, rule: Cursor, field?: Field): boolean {
  const operators = operatorsOf(rule).map(([operator, limit]) => [operator, limit.exact()] as const);
  const sql = offendersIn(rule.key('query').peek() ?? '', operators, {
    object: contract.entity,
    property: field?.name,
  });
  if (!sql) return false;
  const rules = contract.rules ?? [];
  const description = rule.key('description').text();
  const title =
    rule.key('name').text() ??
    rule.key('id').text() ??
    clipped(description?.trim().replace(/\s+/g, ' ') || field?.name || 'rule', 60);
  const name = rules.some((other) => sameName(other.name, title)) ? `${title} (${rules.length + 1})` : title;
  const severity = rule.key('severity').exists ? ownSeverity(rule) : field?.severity;
  contract.rules = [...rules, { name, sql, description, severity }];
  rule.key('query').take();
  return take(rule);
}

function addObjectRule(table: OdcsTable, rule: Cursor): boolean {
  const metric = fold(metricOf(rule) ?? '');
  if (isSqlRule(rule)) return addSqlRule(table.contract, rule);
  if (metric === 'rowcount') return addRowCount(table.contract, rule);
  return /^duplicate(values|count)$/.test(metric) && addDuplicatesRule(table, rule);
}

/** Gives a contract its object's key of several columns, its count of rows and its SQL rules. */
export function addTableRules(table: OdcsTable): void {
  const { object, contract } = table;
  const properties = [...object.key('properties').items().entries()];
  const positionOf = (property: Cursor): number => numberIn(property.key('primaryKeyPosition').value) || 0;
  const key = properties
    .filter(([, property]) => property.key('primaryKey').value === true)
    .sort(([, a], [, b]) => positionOf(a) - positionOf(b));
  if (key.length > 1)
    addKey(
      contract,
      key.flatMap(([i]) => contract.fields[i]?.name ?? []),
    );
  for (const rule of object.key('quality').items()) if (!addObjectRule(table, rule)) loseRule(rule);
  for (const [i, property] of properties) {
    for (const rule of property.key('quality').items().filter(isSqlRule))
      if (!addSqlRule(contract, rule, contract.fields[i])) loseRule(rule);
  }
}
