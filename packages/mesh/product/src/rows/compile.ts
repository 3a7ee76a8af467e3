import { kindOf, TIMESTAMPTZ } from '@cadastre/contract/columns';
import { DUCKDB } from '@cadastre/lake/query/dialect';
import type { Engine } from '@cadastre/lake/query/engine';
import { cast, literal } from '@cadastre/lake/query/quote';
import { re2Of } from '@cadastre/quality/checks/re2';
import type { z } from 'zod';
import type { RowColumn } from '../plan.ts';
import { checksOf, type Def, defOf, listedValues } from '../zod-def.ts';
import { double, type Input, type Typed, typedSql } from './typed-sql.ts';

/**
 * A column's schema as SQL. The SQL only ever says that a value is surely valid. Every other value goes to zod, so that
 * verdicts and messages are zod's own.
 */
export interface Compiled {
  /** What is left for JavaScript in every row: nothing, a refinement's verdict, or the value itself. */
  readonly script: 'none' | 'verdict' | 'value';
  readonly value: string;
  /** Never null. */
  readonly isSure: string;
}

/** Formats that are their pattern and nothing more. */
const PATTERNS = new Set(
  'regex email uuid guid lowercase uppercase cuid cuid2 ulid xid ksuid nanoid ipv4 cidrv4 e164 mac time duration date datetime'.split(
    ' ',
  ),
);

const INTEGER_RANGES: Record<string, readonly [bigint, bigint]> = {
  safeint: [1n - 2n ** 53n, 2n ** 53n - 1n],
  int32: [-(2n ** 31n), 2n ** 31n - 1n],
  uint32: [0n, 2n ** 32n - 1n],
  int64: [-(2n ** 63n), 2n ** 63n - 1n],
  uint64: [0n, 2n ** 64n - 1n],
};

/** These hand any value that is there to the schema inside. */
const WRAPPERS = ['optional', 'nullable', 'default', 'prefault', 'nonoptional', 'readonly', 'catch'];

const isText = (text: unknown): text is string => typeof text === 'string' && !/\p{Surrogate}/u.test(text);

async function patternSql(engine: Engine, text: string, pattern: RegExp): Promise<string | undefined> {
  if (pattern.sticky) return undefined;
  const whole = re2Of(pattern);
  // On ASCII text the u flag changes nothing, unless it gives an escape a meaning.
  const mayNarrow = !/[uv]/.test(pattern.flags) && !/\\[pPu]/.test(pattern.source);
  const { source, flags } = pattern;
  const found = whole ?? (mayNarrow ? re2Of({ source, flags: `${flags}u`, unicode: true }) : undefined);
  // RE2 has limits of size, which only compiling the pattern shows.
  if (!found || !(await engine.texts(`SELECT ${DUCKDB.matches("''", found.source)}`).catch(() => {}))) return undefined;
  const test = DUCKDB.matches(text, found.source);
  return whole ? test : `strlen(${text}) = length(${text}) AND ${test}`;
}

function textCheck(engine: Engine, check: Def, text: string): string | undefined | Promise<string | undefined> {
  const { format = '', pattern, minimum, maximum, length, prefix, suffix, includes, position } = check;
  const bound = minimum ?? maximum ?? length;
  const comparison = { min_length: '>=', max_length: '<=', length_equals: '=' }[check.check ?? ''];
  if (comparison) return Number.isSafeInteger(bound) ? `length(${text}) ${comparison} ${bound}` : undefined;
  if (format === 'starts_with' && isText(prefix)) return `starts_with(${text}, ${literal(prefix)})`;
  if (format === 'ends_with' && isText(suffix)) return `ends_with(${text}, ${literal(suffix)})`;
  if (format === 'includes' && isText(includes) && !position) return `contains(${text}, ${literal(includes)})`;
  return pattern && PATTERNS.has(format) && !check.fn ? patternSql(engine, text, pattern) : undefined;
}

/** A time reaches its schema in one spelling, so a format that takes some samples of that spelling takes them all. */
function takesEveryTime({ format, pattern }: Def, type: string): boolean {
  const zone = type === TIMESTAMPTZ ? 'Z' : '';
  const samples = ['', '.1', '.123456'].map((fraction) => `2024-01-31T23:59:59${fraction}${zone}`);
  return format === 'datetime' && samples.every((text) => pattern?.test(text));
}

function boundSql({ check, value, inclusive }: Def, takes: string, seen: string): string | undefined {
  const isLower = check === 'greater_than';
  const comparison = `${isLower ? '>' : '<'}${inclusive ? '=' : ''}`;
  if (takes === 'number' && typeof value === 'number' && !Number.isNaN(value))
    return `${seen} ${comparison} ${double(value)}`;
  if (takes === 'bigint' && typeof value === 'bigint' && BigInt.asIntN(127, value) === value)
    return `${seen} ${comparison} ${cast(literal(String(value)), 'HUGEINT')}`;
  if (takes !== 'date' || !Number.isSafeInteger(Number(value))) return undefined;
  // A Date has whole milliseconds.
  const edge = (BigInt(Number(value)) + BigInt(isLower !== Boolean(inclusive))) * 1000n;
  return `epoch_us(${seen}) ${isLower ? '>=' : '<'} ${edge}`;
}

/** The condition that a check passes, or `undefined` if only JavaScript can tell. */
async function checkSql(
  engine: Engine,
  check: Def,
  { takes, type }: Target,
  { seen }: Typed,
): Promise<string | undefined> {
  const { format = '' } = check;
  if (check.check === 'greater_than' || check.check === 'less_than') return boundSql(check, takes, seen);
  if (check.check === 'number_format' || check.check === 'bigint_format') {
    const range = INTEGER_RANGES[format];
    const isWhole = kindOf(type) === 'integer' ? '' : ` AND ${seen} = trunc(${seen})`;
    if (range) return `${seen} BETWEEN ${range[0]} AND ${range[1]}${isWhole}`;
    return format === 'float64' ? 'true' : undefined;
  }
  if (takes !== 'string') return undefined;
  if (kindOf(type) === 'timestamp') return takesEveryTime(check, type) ? 'true' : undefined;
  return type === 'DATE' && format === 'date' ? 'true' : textCheck(engine, check, seen);
}

function listedSql(values: readonly unknown[], { takes, type }: Target, { seen }: Typed): string | undefined {
  if (kindOf(type) === 'timestamp' || takes === 'bigint') return undefined;
  const constants = values.flatMap((value) => {
    if (typeof value === 'number') return double(value);
    return typeof value === 'boolean' ? String(value) : isText(value) ? literal(value) : [];
  });
  return constants.length > 0 ? `${seen} IN (${constants.join(', ')})` : undefined;
}

type Target = Pick<RowColumn, 'takes' | 'type'>;

/** A value that is not null. A check that is `undefined` has no SQL. */
interface Translated {
  readonly value: string;
  readonly checks: readonly (string | undefined)[];
}

const all = (checks: Translated['checks']): string =>
  checks.flatMap((check) => (check && check !== 'true' ? `(${check})` : [])).join(' AND ') || 'true';

async function translateList(engine: Engine, { element }: Def, own: readonly Def[], input: Input, type: string) {
  const inner = type.slice(0, -2);
  const takes = { VARCHAR: 'string', BIGINT: 'number', INTEGER: 'number', BOOLEAN: 'boolean' }[inner];
  const item = { sql: 'item', type: inner };
  const items =
    element && takes && input.type === type && (await translate(engine, element, { takes, type: inner }, item));
  if (!items) return undefined;
  const others = `list_filter(${input.sql}, lambda item: (item IS NOT NULL AND ${all(items.checks)}) IS NOT TRUE)`;
  const lengths = own.map((check) =>
    check.check?.includes('length') ? textCheck(engine, check, input.sql) : undefined,
  );
  const checks = [`length(${others}) = 0`, ...items.checks.filter((check) => !check), ...(await Promise.all(lengths))];
  return { value: input.sql, checks };
}

async function translate(
  engine: Engine,
  schema: z.ZodType,
  target: Target,
  input: Input,
): Promise<Translated | undefined> {
  let def = defOf(schema);
  const own = checksOf(def);
  while (def.innerType && WRAPPERS.includes(def.type)) {
    def = defOf(def.innerType);
    own.push(...checksOf(def));
  }
  const checks = own.filter(({ check }) => check && check !== 'describe' && check !== 'meta');
  if (checks.some(({ check }) => check === 'overwrite')) return undefined;
  if (def.type === 'array') return translateList(engine, def, checks, input, target.type);
  const values = listedValues(def);
  const isTaken = values ? values.every((value) => typeof value === target.takes) : def.type === target.takes;
  const typed = isTaken ? typedSql(target.takes, input, target.type) : undefined;
  if (!typed) return undefined;
  const conditions: (string | undefined)[] = [...typed.conditions];
  if (values) conditions.push(listedSql(values, target, typed));
  for (const check of checks) conditions.push(await checkSql(engine, check, target, typed));
  return { value: typed.value, checks: conditions };
}

/** A refinement around `.nullable()` is asked about nulls too, and a default may be another at each call. */
function keepsNull(schema: z.ZodType, { acceptsNull }: RowColumn): boolean {
  const { success, data } = schema.safeParse(acceptsNull ? null : undefined);
  return success && (data ?? null) === null;
}

export async function compileColumn(
  engine: Engine,
  column: RowColumn,
  schema: z.ZodType,
  input: Input,
): Promise<Compiled> {
  const translated = await translate(engine, schema, column, input);
  if (!translated) return { script: 'value', value: cast('NULL', column.type), isSure: 'true' };
  const { value, checks } = translated;
  return {
    script: checks.includes(undefined) ? 'verdict' : 'none',
    value: cast(value, column.type),
    isSure: `CASE WHEN ${input.sql} IS NULL THEN ${keepsNull(schema, column)} ELSE (${all(checks)}) IS TRUE END`,
  };
}
