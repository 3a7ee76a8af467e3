import { groupBy } from '@cadastre/core/collections';
import { exactNumber } from '@cadastre/core/json';
import { isNumeric, TIMESTAMPTZ } from '../columns.ts';
import {
  type Contract,
  type Field,
  RARE_PERCENT,
  type Relationship,
  type Rule,
  tableTypeOf,
  type Unchecked,
} from '../contract.ts';
import { valueType } from '../logical-types.ts';
import { columnsIn, uniqueKeysOf } from '../table-rules.ts';
import { countingQuery } from './sql.ts';
import { standardType, typeKeys, typeMarks } from './write-type.ts';

const ODCS_VERSION = 'v3.1.0';

/** A document of a standard, and what the contract says that the document does not. */
export interface Written {
  readonly document: Record<string, unknown>;
  readonly notCarried: readonly string[];
}

export interface Release {
  readonly version: string;
  readonly partitionKey?: readonly string[];
}

type Lose = (what: string) => undefined;

/** The names that the standard allows in `table.column`. */
const REFERENCE = /^[A-Za-z_]\w*\.[A-Za-z_]\w*$/;

const unlessEmpty = <T>(items: readonly T[]): readonly T[] | undefined => (items.length ? items : undefined);

export function customProperties(values: Record<string, unknown>): readonly object[] | undefined {
  return unlessEmpty(
    Object.entries(values).flatMap(([property, value]) => (value === undefined ? [] : { property, value })),
  );
}

export function urlOf(contact: string): string | undefined {
  if (/^https?:\/\/\S+$/.test(contact)) return contact;
  return /^[\w.+-]+@[\w.-]+$/.test(contact) ? `mailto:${contact}` : undefined;
}

/** The keys that a contract and a product share. */
export function fundamentalsOf(contract: Contract, version: string): object {
  const { entity, description, owner, contact, tags } = contract;
  const status = contract.status ?? (contract.deprecated ? 'deprecated' : 'active');
  const support = contact && [{ channel: contact, url: urlOf(contact) }];
  const about = description ? { purpose: description } : undefined;
  return { id: entity, name: entity, version, status, description: about, tags, team: { name: owner }, support };
}

/** A number with every digit, or `undefined` for text that is no number. */
function exactly(value: unknown): unknown {
  if (typeof value === 'number') return value;
  const [, sign, whole, fraction = '', exponent] =
    /^(?:\+|(-))?(?=\.?\d)(\d*)(?:\.(\d*?)0*)?(?:e([+-]?\d+))?$/i.exec(String(value)) ?? [];
  if (whole === undefined) return undefined;
  const digits = `${sign ?? ''}${BigInt(whole)}${fraction && `.${fraction}`}`;
  if (exponent !== undefined) return exactNumber(`${digits}e${/^\d/.test(exponent) ? '+' : ''}${exponent}`);
  if (String(Number(digits)) === digits && Math.abs(Number(digits)) <= Number.MAX_SAFE_INTEGER) return Number(digits);
  return fraction ? exactNumber(digits) : BigInt(digits);
}

function optionsOf(field: Field, lose: Lose): object | undefined {
  const { constraints = {}, timezone } = field;
  const [type, logical] = [valueType(field), standardType(field)];
  const bound = (side: 'min' | 'max'): unknown => {
    const value = constraints[side];
    if (value === undefined) return undefined;
    if (isNumeric(type)) return exactly(value) ?? lose(`${side} is no number`);
    return /^(date|time)/.test(logical) ? String(value) : lose(`the standard has no ${side} for ${logical} values`);
  };
  const ofText = (key: 'min_length' | 'max_length' | 'pattern' | 'format'): unknown =>
    logical === 'string' || constraints[key] === undefined
      ? constraints[key]
      : lose(`the standard has ${key} only for text`);
  const options = {
    [constraints.exclusive_min ? 'exclusiveMinimum' : 'minimum']: bound('min'),
    [constraints.exclusive_max ? 'exclusiveMaximum' : 'maximum']: bound('max'),
    minLength: ofText('min_length'),
    maxLength: ofText('max_length'),
    pattern: logical === 'string' ? constraints.pattern : undefined,
    format: ofText('format'),
    ...(logical === 'timestamp' && { timezone: type === TIMESTAMPTZ, defaultTimezone: timezone }),
  };
  return Object.values(options).some((value) => value !== undefined) ? options : undefined;
}

function rulesOf(field: Field): object[] {
  const { is_nullable, null_expectation, constraints = {}, severity } = field;
  const { enum: listed, pattern, rules = [] } = constraints;
  const own: (Rule | false)[] = [
    is_nullable && null_expectation === 'never' && { metric: 'nullValues', max: 0 },
    null_expectation === 'rare' && { metric: 'nullValues', max: RARE_PERCENT, unit: 'percent' },
    listed !== undefined && { metric: 'invalidValues', values: listed, max: 0 },
    pattern !== undefined && standardType(field) !== 'string' && { metric: 'invalidValues', pattern, max: 0 },
  ];
  return [...own.filter((rule) => rule !== false), ...rules].map((rule) => {
    const { metric, max, exclusive_max, unit } = rule;
    const values = rule.values?.map((value) => (isNumeric(valueType(field)) ? (exactly(value) ?? value) : value));
    const given = { [metric === 'missingValues' ? metric : 'validValues']: values, pattern: rule.pattern };
    const operator = exclusive_max ? 'mustBeLessThan' : max === 0 ? 'mustBe' : 'mustBeLessOrEqualTo';
    return { type: 'library', metric, arguments: (values ?? rule.pattern) && given, [operator]: max, unit, severity };
  });
}

/** As a text rule, which no tool runs and every reader sees. */
function textRuleOf({ rule, definition, severity }: Unchecked): object {
  return { type: 'text', name: rule, description: definition, severity };
}

function propertyOf(field: Field, unchecked: readonly Unchecked[], key: readonly string[], lose: Lose): object {
  const logical = standardType(field);
  const position = key.indexOf(field.name) + 1;
  const { keys, hasRequired } = typeKeys(field);
  field.not_carried?.forEach(lose);
  return {
    name: field.name,
    ...keys,
    description: field.description,
    required: !field.is_nullable,
    unique: field.unique,
    ...(position > 0 && { partitioned: true, partitionKeyPosition: position }),
    tags: field.is_pii ? ['pii'] : undefined,
    logicalTypeOptions: optionsOf(field, lose),
    quality: unlessEmpty([...rulesOf(field), ...unchecked.map(textRuleOf)]),
    customProperties: customProperties({
      ...typeMarks(field),
      semanticType: field.semantic_type,
      severity: field.severity,
      deprecated: field.deprecated,
      waiver: field.waiver,
      requiredFields: hasRequired ? undefined : field.required_fields,
      timezone: logical === 'timestamp' ? undefined : field.timezone,
    }),
  };
}

function tableRulesOf(contract: Contract): object[] {
  const { row_count: { min, max, severity } = {}, rules = [] } = contract;
  const limits = Object.entries({ mustBeGreaterOrEqualTo: min, mustBeLessOrEqualTo: max }).filter(
    ([, limit]) => limit !== undefined,
  );
  return [
    ...uniqueKeysOf(contract).map(({ columns, severity }) => ({
      type: 'library',
      metric: 'duplicateValues',
      arguments: { properties: columns },
      mustBe: 0,
      severity,
    })),
    ...limits.map(([operator, limit]) => ({ type: 'library', metric: 'rowCount', [operator]: limit, severity })),
    ...rules.map(({ name, sql, description, severity }) => ({
      type: 'sql',
      name,
      description,
      query: countingQuery(sql),
      mustBe: 0,
      severity,
    })),
  ];
}

/** A foreign key belongs to the child table. */
function foreignKeyOf(entity: string, relationship: Relationship, lose: Lose): object | undefined {
  const { source_column, target_table, target_column, relationship_type: type, severity } = relationship;
  const referencesTo = (table: string, columns: string | string[]): string[] =>
    columnsIn(columns).map((column) => `${table}.${column}`);
  const ends = [referencesTo(entity, source_column), referencesTo(target_table, target_column)];
  if (!ends.flat().every((reference) => REFERENCE.test(reference)))
    return lose(`the relationship of ${ends.join(' to ')}: the standard's references take only letters, digits and _`);
  const [from, to] = (type === 'one-to-many' ? ends.reverse() : ends).map((end) => (end.length > 1 ? end : end[0]));
  const cardinality = type === 'one-to-many' ? 'many-to-one' : type;
  return { type: 'foreignKey', from, to, customProperties: customProperties({ cardinality, severity }) };
}

/** A contract in the Open Data Contract Standard. What the standard has no key for goes into custom properties. */
export function writeOdcs(contract: Contract, { version, partitionKey = [] }: Release): Written {
  const { entity, description, freshness, sources = {}, lineage, fields } = contract;
  const notCarried: string[] = [];
  const lose: Lose = (what) => void notCarried.push(`${entity}: ${what}`);
  for (const kind of Object.keys(sources)) if (kind !== 'lakehouse') lose(`the source "${kind}"`);
  const indicator = fields.find(({ freshness_indicator }) => freshness_indicator);
  if (Boolean(indicator) !== Boolean(freshness)) lose('freshness needs both an indicator and sla_minutes');
  const names = new Set<string | undefined>(fields.map(({ name }) => name));
  const unchecked = groupBy(contract.unchecked ?? [], ({ column }) => (names.has(column) ? column : undefined));
  for (const { rule } of contract.unchecked ?? []) lose(`${rule}: it is written as a text rule`);
  const object = {
    name: entity,
    physicalName: sources.lakehouse?.table,
    logicalType: 'object',
    physicalType: 'table',
    description,
    properties: fields.map((field) =>
      propertyOf(field, unchecked.get(field.name) ?? [], partitionKey, (what) => lose(`${field.name}: ${what}`)),
    ),
    quality: unlessEmpty([...tableRulesOf(contract), ...(unchecked.get(undefined) ?? []).map(textRuleOf)]),
    relationships: unlessEmpty((contract.relationships ?? []).flatMap((one) => foreignKeyOf(entity, one, lose) ?? [])),
    customProperties: customProperties({
      classification: contract.classification,
      tableType: tableTypeOf(contract),
      upstream: unlessEmpty(lineage.upstream),
      downstream: lineage.downstream,
      freshnessSeverity: freshness?.severity,
      retention: contract.retention,
      waiver: contract.waiver,
      deprecated: contract.deprecated,
      deprecatedVersions: contract.deprecatedVersions,
      erasures: contract.erasures,
      anomalies: contract.anomalies,
      draft: contract.draft,
    }),
  };
  const latency = freshness &&
    indicator && {
      property: 'latency',
      value: freshness.sla_minutes,
      unit: 'minutes',
      element: `${entity}.${indicator.name}`,
    };
  const document = {
    apiVersion: ODCS_VERSION,
    kind: 'DataContract',
    ...fundamentalsOf(contract, version),
    schema: [object],
    slaProperties: latency && [latency],
  };
  return { document, notCarried };
}
