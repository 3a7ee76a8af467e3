import type { Path, Problem } from '@cadastre/core/problems';
import { nearest, suggest } from '@cadastre/core/suggest';
import { count, fold, grouped, sameName } from '@cadastre/core/text';
import { isNumeric, kindOf, namesOf, TIMESTAMPTZ } from './columns.ts';
import { MAX_FIELDS, type Outline } from './entity-file.ts';
import { valueType } from './logical-types.ts';
import { patternMistake } from './patterns.ts';
import { columnsIn, requiredFieldsOf, stepsOf, uniqueKeysOf } from './table-rules.ts';
import { parseType, type TypeTree } from './type-tree.ts';
import { compareScalars, parserOf, type Scalar } from './values.ts';

type Field = NonNullable<Outline['fields']>[number];
type Report = (path: Path, message: string) => void;

/** A limit need not be a value of the column: 0.5 can bound integers, and a time can bound dates. */
function limitOf(type: string, value: unknown): Scalar | undefined {
  const kind = kindOf(type);
  if (kind === 'text' || kind === 'other') return String(value);
  const scalar = parserOf(isNumeric(type) ? 'DOUBLE' : kind === 'boolean' ? type : TIMESTAMPTZ)(String(value));
  return typeof scalar === 'number' && !Number.isFinite(scalar) ? undefined : scalar;
}

/** Orders two limits of a type, exactly where a double would round them. `undefined` if one is no limit of the type. */
export function compareLimits(type: string, a: unknown, b: unknown): number | undefined {
  const exact = [a, b].map((limit) => (isNumeric(type) ? parserOf('DECIMAL(38,38)')(String(limit)) : undefined));
  const [left, right] = exact.includes(undefined) ? [limitOf(type, a), limitOf(type, b)] : exact;
  return left === undefined || right === undefined ? undefined : compareScalars(left, right);
}

function constraintRules(type: string | undefined, { constraints = {} }: Field, report: Report): void {
  const { min, max, min_length = 0, max_length = Infinity, pattern, rules = [] } = constraints;
  const patternRules = (path: Path, written: string | undefined): void => {
    const mistake = written === undefined ? undefined : patternMistake(written);
    if (mistake) report([...path, 'pattern'], mistake);
  };
  patternRules([], pattern);
  for (const [i, { metric, values, pattern }] of rules.entries()) {
    patternRules(['rules', i], pattern);
    const given = Number(values !== undefined) + Number(pattern !== undefined);
    if (metric === 'invalidValues' && given !== 1) report(['rules', i], 'Give either values or a pattern.');
    if (metric !== 'invalidValues' && given > Number(metric === 'missingValues' && values !== undefined))
      report(['rules', i], `${metric} takes no ${pattern === undefined ? 'values' : 'pattern'}. Remove that key.`);
  }
  if (min_length > max_length) report(['min_length'], 'This is above max_length, so nothing can pass. Swap them.');
  if (constraints.enum?.length === 0) report(['enum'], 'No value is allowed. List some, or remove enum.');
  for (const side of ['min', 'max'] as const) {
    if (constraints[`exclusive_${side}`] && constraints[side] === undefined)
      report([`exclusive_${side}`], `There is no ${side} to exclude. Add one, or remove this.`);
  }
  if (type === undefined) return;
  const read = (path: Path, value: unknown): Scalar | undefined => {
    const limit = value === undefined ? undefined : limitOf(type, value);
    const example = isNumeric(type) ? '1500.5' : type === 'BOOLEAN' ? 'true' : '2024-01-31 or 2024-01-31 08:00';
    if (value !== undefined && limit === undefined)
      report(path, `"${value}" is no ${type}. Write it as in ${example}.`);
    return limit;
  };
  const [low, high] = [read(['min'], min), read(['max'], max)];
  if (low !== undefined && high !== undefined && compareScalars(low, high) > 0)
    report(['min'], 'This is above max, so nothing can pass. Swap them.');
  for (const [i, value] of (constraints.enum ?? []).entries()) read(['enum', i], value);
  for (const [i, { metric, values = [] }] of rules.entries()) {
    if (metric === 'invalidValues') for (const value of values) read(['rules', i, 'values'], value ?? undefined);
  }
}

/** What is wrong with a path into a declared type. JSON and maps can have any field. */
function pathMistake(tree: TypeTree, [name, ...below]: readonly string[], above: string): string | undefined {
  if (name === undefined || tree.kind === 'map') return undefined;
  if (tree.kind === 'leaf')
    return ['JSON', 'VARIANT'].includes(tree.type)
      ? undefined
      : `${above} is ${tree.type}, which has no fields. Declare it as a STRUCT or JSON.`;
  const child = tree.children.find((one) => tree.kind === 'list' || sameName(one.name, name));
  if (!child) return `${above} has no field "${name}". ${suggest(name, namesOf(tree.children))}`;
  return tree.kind === 'list'
    ? pathMistake(child.tree, [name, ...below], above)
    : pathMistake(child.tree, below, `${above}.${name}`);
}

function fieldRules(field: Field, report: Report): void {
  const { name, data_type, logical_type, is_nullable, null_expectation, timezone } = field;
  const type = data_type && valueType({ data_type, logical_type });
  if (is_nullable === false && null_expectation && null_expectation !== 'never')
    report(['null_expectation'], 'The field is not nullable. Remove this, or set is_nullable: true.');
  if (timezone !== undefined && !zoneNamed(timezone)) {
    const best = nearest(timezone, Intl.supportedValuesOf('timeZone'));
    const fix = best ? `Did you mean "${best}"?` : 'Use a name such as UTC or Asia/Tokyo.';
    report(['timezone'], `Unknown time zone "${timezone}". ${fix}`);
  }
  if (field.freshness_indicator && type && ['boolean', 'other'].includes(kindOf(type)))
    report(['freshness_indicator'], `${name} is ${type}, which tells no time. Mark a DATE or TIMESTAMP field.`);
  for (const [i, { path }] of requiredFieldsOf(field).entries()) {
    const steps = stepsOf(path);
    const mistake = steps
      ? data_type && pathMistake(parseType(data_type), steps, name ?? 'The column')
      : 'Put a dot between names, and a name with a dot of its own in double quotes.';
    if (mistake) report(['required_fields', i], mistake);
  }
  constraintRules(type, field, (path, message) => report(['constraints', ...path], message));
}

function sourceRules({ sources }: Outline, report: Report): void {
  const kinds = Object.keys(sources ?? {});
  if (sources && kinds.length === 0) report(['sources'], 'Name one, as in { lakehouse: { table: orders } }.');
  if (sources?.lakehouse && sources.file) report(['sources', 'file'], 'Keep lakehouse or file, not both.');
  for (const kind of kinds.filter((other) => other !== 'lakehouse' && other !== 'file')) {
    const meant = /^table/.test(kind) ? 'lakehouse' : nearest(kind, ['lakehouse', 'file']);
    if (meant && kind !== 'hive') report(['sources', kind], `Unknown key "${kind}". Did you mean "${meant}"?`);
  }
}

/** The mistakes of rules that are about several columns, or about the whole table. */
function tableRules(outline: Outline, report: Report): void {
  const { fields, relationships = [], rules = [], row_count: rowCount } = outline;
  const known = (fields ?? []).flatMap(({ name }) => name ?? []);
  const names = new Set(known.map(fold));
  const columnRules = (path: Path, columns: readonly string[], areOwn = true): void => {
    const seen = new Set<string>();
    for (const column of columns) {
      if (seen.has(fold(column))) report(path, `${column} is listed twice. Remove one.`);
      else if (areOwn && fields && !names.has(fold(column)))
        report(path, `Unknown field "${column}". ${suggest(column, known)}`);
      seen.add(fold(column));
    }
  };
  for (const [i, { source_column, target_column }] of relationships.entries()) {
    const [own, theirs] = [columnsIn(source_column), columnsIn(target_column)];
    columnRules(['relationships', i, 'source_column'], own);
    columnRules(['relationships', i, 'target_column'], theirs, false);
    if (own.length > 0 && theirs.length > 0 && own.length !== theirs.length)
      report(
        ['relationships', i, 'target_column'],
        `source_column has ${count(own.length, 'column')}, and this has ${theirs.length}. Give as many, in the same order.`,
      );
  }
  for (const [i, { columns }] of uniqueKeysOf(outline).entries()) columnRules(['unique_keys', i], columns);
  if (rowCount && (rowCount.min ?? rowCount.max) === undefined) report(['row_count'], 'Give min, max or both.');
  if ((rowCount?.min ?? 0) > (rowCount?.max ?? Infinity))
    report(['row_count', 'min'], 'This is above max, so nothing can pass. Swap them.');
  const taken = new Set<string>();
  for (const [i, { name }] of rules.entries()) {
    if (name === undefined) continue;
    if (taken.has(fold(name))) report(['rules', i, 'name'], `Another rule is named "${name}". Rename one.`);
    taken.add(fold(name));
  }
}

/** What is wrong with a contract taken by itself, beyond its keys and their types. */
export function ruleProblems(outline: Outline): Problem[] {
  const problems: Problem[] = [];
  const report: Report = (path, message) => void problems.push({ path, message });
  const { fields = [], freshness } = outline;
  sourceRules(outline, report);
  if (fields.length > MAX_FIELDS) report(['fields'], `The limit is ${grouped(MAX_FIELDS)} columns.`);
  const names = new Set<string>();
  for (const [i, field] of fields.entries()) {
    fieldRules(field, (path, message) => report(['fields', i, ...path], message));
    if (field.name === undefined) continue;
    if (names.has(fold(field.name))) report(['fields', i, 'name'], `${field.name} is listed twice. Remove one.`);
    names.add(fold(field.name));
  }
  const indicators = [...fields.entries()].filter(([, field]) => field.freshness_indicator);
  if (freshness && outline.fields && indicators.length === 0)
    report(['freshness'], 'No field tells the age. Put freshness_indicator: true on exactly one.');
  for (const [i] of freshness ? indicators.slice(1) : [])
    report(
      ['fields', i, 'freshness_indicator'],
      `${indicators[0]?.[1].name} is the indicator already. Keep exactly one.`,
    );
  tableRules(outline, report);
  return problems;
}

/** A time zone's name as the zone database spells it, or `undefined` if it is not one. */
export function zoneNamed(name: string): string | undefined {
  // Loading the zone data takes 20 ms.
  if (/^(Etc\/)?UTC$/i.test(name)) return 'UTC';
  // Newer versions of Node take offsets too, and a contract has to read alike on all.
  if (!/^[a-z]/i.test(name)) return undefined;
  try {
    return new Intl.DateTimeFormat('en', { timeZone: name }).resolvedOptions().timeZone;
  } catch {
    return undefined;
  }
}
