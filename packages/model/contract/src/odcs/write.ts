import { isNested, isNumeric, kindOf, TIMESTAMPTZ } from '../columns.ts';
import { type Contract, type Field, RARE_PERCENT, type Relationship, tableTypeOf } from '../contract.ts';

export const ODCS_VERSION = 'v3.1.0';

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

/** The keys that a contract and a product share. */
export function fundamentalsOf({ entity, description, owner }: Contract, version: string): object {
  const about = description ? { purpose: description } : undefined;
  return { id: entity, name: entity, version, status: 'active', description: about, team: { name: owner } };
}

function logicalType(type: string): string {
  if (type.endsWith('[]')) return 'array';
  if (isNested(type) || type === 'JSON' || type === 'VARIANT') return 'object';
  const kind = kindOf(type);
  if (kind === 'other') return type.startsWith('TIME') ? 'time' : 'string';
  return kind === 'text' ? 'string' : kind === 'float' || kind === 'decimal' ? 'number' : kind;
}

/** A number with every digit, or `undefined` for a decimal that no double holds. */
function exactly(value: unknown): number | bigint | undefined {
  if (typeof value === 'number') return value;
  const text = String(value);
  if (/^[+-]?\d+$/.test(text)) return Number.isSafeInteger(Number(text)) ? Number(text) : BigInt(text);
  return String(Number(text)) === text.replace(/\.?0+$/, '') ? Number(text) : undefined;
}

function optionsOf({ data_type: type, constraints = {}, timezone }: Field, lose: Lose): object | undefined {
  const logical = logicalType(type);
  const bound = (side: 'min' | 'max'): unknown => {
    const value = constraints[side];
    if (value === undefined) return undefined;
    if (isNumeric(type)) return exactly(value) ?? lose(`${side} has more digits than a number of the standard`);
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

function rulesOf({ data_type: type, is_nullable, null_expectation, constraints = {}, severity }: Field): object[] {
  const { enum: listed, pattern } = constraints;
  const validValues = listed?.map((value) => (isNumeric(type) ? (exactly(value) ?? value) : value));
  const rules = [
    is_nullable && null_expectation === 'never' && { metric: 'nullValues', mustBe: 0 },
    null_expectation === 'rare' && { metric: 'nullValues', mustBeLessOrEqualTo: RARE_PERCENT, unit: 'percent' },
    validValues && { metric: 'invalidValues', arguments: { validValues }, mustBe: 0 },
    pattern && logicalType(type) !== 'string' && { metric: 'invalidValues', arguments: { pattern }, mustBe: 0 },
  ];
  return rules.flatMap((rule) => (rule ? { type: 'library', ...rule, severity } : []));
}

function propertyOf(field: Field, key: readonly string[], lose: Lose): object {
  const logical = logicalType(field.data_type);
  const position = key.indexOf(field.name) + 1;
  field.not_carried?.forEach(lose);
  return {
    name: field.name,
    logicalType: logical,
    physicalType: field.data_type,
    description: field.description,
    required: !field.is_nullable,
    unique: field.unique,
    ...(position > 0 && { partitioned: true, partitionKeyPosition: position }),
    tags: field.is_pii ? ['pii'] : undefined,
    logicalTypeOptions: optionsOf(field, lose),
    quality: unlessEmpty(rulesOf(field)),
    customProperties: customProperties({
      semanticType: field.semantic_type,
      severity: field.severity,
      timezone: logical === 'timestamp' ? undefined : field.timezone,
    }),
  };
}

/** A foreign key belongs to the child table. */
function foreignKeyOf(entity: string, relationship: Relationship, lose: Lose): object | undefined {
  const { source_column, target_table, target_column, relationship_type: type, severity } = relationship;
  const ends = [`${entity}.${source_column}`, `${target_table}.${target_column}`];
  if (!ends.every((end) => REFERENCE.test(end)))
    return lose(`the relationship of ${ends.join(' to ')}: the standard's references take only letters, digits and _`);
  const [from, to] = type === 'one-to-many' ? ends.reverse() : ends;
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
  const object = {
    name: entity,
    physicalName: sources.lakehouse?.table,
    logicalType: 'object',
    physicalType: 'table',
    description,
    properties: fields.map((field) => propertyOf(field, partitionKey, (what) => lose(`${field.name}: ${what}`))),
    relationships: unlessEmpty((contract.relationships ?? []).flatMap((one) => foreignKeyOf(entity, one, lose) ?? [])),
    customProperties: customProperties({
      classification: contract.classification,
      tableType: tableTypeOf(contract),
      upstream: unlessEmpty(lineage.upstream),
      downstream: lineage.downstream,
      freshnessSeverity: freshness?.severity,
      retention: contract.retention,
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
