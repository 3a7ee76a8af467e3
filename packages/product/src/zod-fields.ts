import { TIMESTAMPTZ } from '@cadastre/contract/columns';
import type { Field } from '@cadastre/contract/contract';
import type { z } from 'zod';

/** The parts of zod's public `def` that say what a schema accepts. */
interface Def {
  readonly type: string;
  readonly format?: string;
  readonly local?: boolean;
  readonly innerType?: z.ZodType;
  readonly in?: z.ZodType;
  readonly out?: z.ZodType;
  readonly element?: z.ZodType;
  readonly entries?: Record<string, string | number>;
  readonly values?: readonly unknown[];
  readonly pattern?: RegExp;
  readonly check?: string;
  readonly value?: unknown;
  readonly inclusive?: boolean;
  readonly checks?: readonly { _zod: { def: Def } }[];
}

const defOf = (schema: z.ZodType): Def => schema.def as Def;

/** A schema without its wrappers, on the side of what it takes or of what it gives, and the metadata of them all. */
function unwrap(schema: z.ZodType, side: 'in' | 'out'): { def: Def; meta: Record<string, unknown> } {
  const def = defOf(schema);
  const inner = def.innerType ?? def[side];
  const below = inner ? unwrap(inner, side) : { def, meta: {} };
  return { def: below.def, meta: { ...below.meta, ...schema.meta() } };
}

function listedValues(def: Def): unknown[] | undefined {
  if (def.type === 'literal') return def.values?.filter((value) => value !== null && value !== undefined);
  const { entries } = def;
  // A numeric TypeScript enum also maps each number back to its name.
  return entries && Object.values(entries).filter((value) => typeof entries[value] !== 'number');
}

const checksOf = (def: Def): Def[] => [def, ...(def.checks ?? []).map((check) => check._zod.def)];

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

function constraintsOf(def: Def): Field['constraints'] {
  const checks = checksOf(def);
  const [min, max] = ['greater_than', 'less_than'].map((kind) => checks.findLast(({ check }) => check === kind));
  const pattern = checks.findLast(({ format }) => format === 'regex')?.pattern;
  const values = listedValues(def)?.map((value) => (typeof value === 'boolean' ? value : boundOf(value)));
  const constraints = {
    ...(min && { min: boundOf(min.value) }),
    ...(max && { max: boundOf(max.value) }),
    ...(values && { enum: values }),
    ...(pattern && { pattern: `${pattern.ignoreCase ? '(?i)' : ''}${pattern.source}` }),
  };
  return Object.keys(constraints).length ? constraints : undefined;
}

export interface ZodField {
  /** As a contract's field, still to be checked, because `.meta()` may hold anything. */
  readonly field: Partial<Record<keyof Field, unknown>>;
  /** The JavaScript type that the schema takes: `number`, `bigint`, `date`, `array` and so on. */
  readonly takes: string;
  readonly acceptsNull: boolean;
}

/** A column of a row schema in a contract's terms. */
export function zodField(name: string, schema: z.ZodType): ZodField {
  const { def, meta } = unwrap(schema, 'out');
  const [fromNull, fromNothing] = [schema.safeParse(null), schema.safeParse(undefined)];
  return {
    field: {
      name,
      data_type: meta.data_type ?? typeOf(def),
      description: meta.description,
      semantic_type: meta.semantic_type,
      is_nullable: [fromNull, fromNothing].some(({ success, data }) => success && (data ?? null) === null),
      is_pii: meta.is_pii,
      constraints: constraintsOf(def),
    },
    takes: baseOf(unwrap(schema, 'in').def),
    acceptsNull: fromNull.success && fromNull.data === null,
  };
}
