import { TIMESTAMPTZ } from '@cadastre/contract/columns';
import { type Constraints, type Field, FORMATS } from '@cadastre/contract/contract';
import { patternMistake } from '@cadastre/contract/patterns';
import { nearest } from '@cadastre/core/suggest';
import type { z } from 'zod';
import { checksOf, type Def, defOf, listedValues } from './zod-def.ts';

/** A schema without its wrappers, on the side of what it takes or of what it gives, and the metadata of them all. */
function unwrap(schema: z.ZodType, side: 'in' | 'out'): { def: Def; meta: Record<string, unknown> } {
  const def = defOf(schema);
  const inner = def.innerType ?? def[side];
  const below = inner ? unwrap(inner, side) : { def, meta: {} };
  // A wrapper can have checks of its own, as in `.nullable().refine(…)`.
  const checks = [...(below.def.checks ?? []), ...((inner && def.checks) || [])];
  return { def: { ...below.def, checks }, meta: { ...below.meta, ...schema.meta() } };
}

/** The JavaScript type that a schema stands for. */
function baseOf(def: Def): string {
  const types = new Set(listedValues(def)?.map((value) => typeof value));
  return types.size === 1 ? String([...types][0]) : def.type;
}

function typeOf(def: Def): string | undefined {
  const formats = checksOf(def).map(({ format }) => format);
  switch (baseOf(def)) {
    case 'string':
    case 'template_literal':
      if (formats.includes('datetime')) return def.local ? 'TIMESTAMP' : TIMESTAMPTZ;
      return formats.includes('date') ? 'DATE' : 'VARCHAR';
    case 'number':
      if (formats.includes('int32')) return 'INTEGER';
      if (formats.includes('safeint') || formats.includes('uint32')) return 'BIGINT';
      return listedValues(def)?.every(Number.isInteger) ? 'BIGINT' : 'DOUBLE';
    case 'bigint':
      return formats.includes('uint64') ? 'UBIGINT' : 'BIGINT';
    case 'boolean':
      return 'BOOLEAN';
    case 'date':
      return TIMESTAMPTZ;
    case 'array': {
      const element = def.element && typeOf(unwrap(def.element, 'out').def);
      return element && !element.startsWith('JSON') ? `${element}[]` : 'JSON';
    }
    case 'object':
    case 'record':
    case 'tuple':
      return 'JSON';
    default:
      return undefined;
  }
}

function boundOf(value: unknown): string | number {
  if (value instanceof Date) return value.toISOString();
  return typeof value === 'number' ? value : String(value);
}

/** Formats that the column's type already says. */
const TYPE_FORMATS = ['date', 'datetime', 'safeint', 'int32', 'int64', 'uint64', 'float64'];
const FORMAT_NAMES: Record<string, string> = { guid: 'uuid', url: 'uri' };

/** Of several bounds on one side, the one that lets least through. */
function tightest(checks: readonly Def[], kind: 'greater_than' | 'less_than'): Def | undefined {
  const sign = kind === 'greater_than' ? 1 : -1;
  const [last] = checks
    .filter(({ check, value }) => check === kind && Number.isFinite(Number(value)))
    .sort((a, b) => sign * (Number(b.value) - Number(a.value)) || Number(a.inclusive) - Number(b.inclusive));
  return last;
}

/** Adds a check on text to the constraints, and tells whether they had a place for it. */
function carryText(constraints: Constraints, { check, format = '', pattern, minimum, maximum, length }: Def): boolean {
  const named = FORMATS.find((name) => name === (FORMAT_NAMES[format] ?? format));
  if (check === 'min_length' || check === 'max_length' || check === 'length_equals') {
    const [least, most] = [minimum ?? length, maximum ?? length];
    if (least !== undefined) constraints.min_length = Math.max(least, constraints.min_length ?? 0);
    if (most !== undefined) constraints.max_length = Math.min(most, constraints.max_length ?? Infinity);
  } else if (named && !constraints.format) constraints.format = named;
  else if (pattern && !constraints.pattern) {
    const flags = pattern.flags.replace(/[^ims]/g, '');
    const written = `${flags && `(?${flags})`}${pattern.source}`;
    // A contract has no word for the flags v and y, and refuses escapes that other engines read differently.
    if (/[vy]/.test(pattern.flags) || patternMistake(written)) return false;
    constraints.pattern = written;
  } else return false;
  return true;
}

/** A schema's demands as a contract's constraints, and those that a contract has no word for. */
function constraintsOf(def: Def): { constraints: Constraints; lost: string[] } {
  const checks = checksOf(def).filter(
    ({ check }) => check && check !== 'overwrite' && check !== 'describe' && check !== 'meta',
  );
  const [min, max] = [tightest(checks, 'greater_than'), tightest(checks, 'less_than')];
  const values = listedValues(def)?.map((value) => (typeof value === 'boolean' ? value : boundOf(value)));
  const constraints: Constraints = {
    ...(checks.some(({ format }) => format === 'uint32') && { min: 0, max: 2 ** 32 - 1 }),
    ...(min && { min: boundOf(min.value), ...(!min.inclusive && { exclusive_min: true }) }),
    ...(max && { max: boundOf(max.value), ...(!max.inclusive && { exclusive_max: true }) }),
    ...(values?.length && { enum: values }),
  };
  const lost: string[] = [];
  for (const one of checks) {
    const { check, format = '', pattern } = one;
    if (check === 'greater_than' || check === 'less_than' || [...TYPE_FORMATS, 'uint32'].includes(format)) continue;
    if (typeOf(def) === 'VARCHAR' && carryText(constraints, one)) continue;
    lost.push(
      check === 'custom' ? 'a refinement' : pattern ? `the pattern ${pattern}` : `the check ${format || check}`,
    );
  }
  const inner = def.element && constraintsOf(unwrap(def.element, 'out').def);
  if (inner && inner.lost.length + Object.keys(inner.constraints).length > 0) lost.push('the constraints on its items');
  if (
    ['object', 'record', 'tuple', 'template_literal', 'union', 'intersection', 'lazy', 'map', 'set'].includes(def.type)
  )
    lost.push(`the shape of its ${def.type}`);
  return { constraints, lost };
}

/** The keys of `.meta()` that are a field's, beside `data_type`, `description` and `constraints`. */
const META_KEYS = [
  'semantic_type',
  'null_expectation',
  'is_pii',
  'unique',
  'freshness_indicator',
  'timezone',
  'severity',
  'deprecated',
  'waiver',
  'required_fields',
];

export interface ZodField {
  /** As a contract's field, still to be checked, because `.meta()` may hold anything. */
  readonly field: Partial<Record<keyof Field, unknown>>;
  /** The JavaScript type that the schema takes: `number`, `bigint`, `date`, `array` and so on. */
  readonly takes: string;
  readonly acceptsNull: boolean;
  /** The inputs' columns that it is declared to be made from. */
  readonly madeFrom: unknown;
}

/** A column of a row schema in a contract's terms. */
export function zodField(name: string, schema: z.ZodType): ZodField {
  const { def, meta } = unwrap(schema, 'out');
  const [fromNull, fromNothing] = [schema.safeParse(null), schema.safeParse(undefined)];
  const { data_type, description, constraints: stated, madeFrom, ...rest } = meta;
  const { constraints: derived, lost } = constraintsOf(def);
  const constraints = { ...derived, ...(stated as object) };
  for (const key of Object.keys(derived) as (keyof Constraints)[])
    if (String(derived[key]) !== String(constraints[key])) lost.push(`the schema's own ${key}`);
  // A near miss stays in the field, where it is refused with a suggestion: `isPii` must not pass for a remark.
  const isOwn = (key: string): boolean => nearest(key, [...META_KEYS, 'data_type', 'madeFrom']) !== undefined;
  const own = Object.entries(rest).filter(([key]) => isOwn(key));
  const not_carried = [...lost, ...Object.keys(rest).flatMap((key) => (isOwn(key) ? [] : `the metadata "${key}"`))];
  return {
    field: {
      name,
      data_type: data_type ?? typeOf(def),
      description,
      is_nullable: [fromNull, fromNothing].some(({ success, data }) => success && (data ?? null) === null),
      ...Object.fromEntries(own),
      constraints: Object.keys(constraints).length ? constraints : undefined,
      not_carried: not_carried.length ? not_carried : undefined,
    },
    madeFrom,
    takes: baseOf(unwrap(schema, 'in').def),
    acceptsNull: fromNull.success && fromNull.data === null,
  };
}
