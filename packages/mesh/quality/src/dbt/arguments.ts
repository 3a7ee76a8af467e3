import { isList, type Json, type Metadata, member } from '@cadastre/core/json';
import { wholeFloatsOf } from '@cadastre/core/json-reader';
import { identifier, literal } from '@cadastre/lake/query/quote';
import { notCarried } from './not-carried.ts';
import { JINJA, keepsBackslashes, portable, refuseLong } from './portable-sql.ts';

/** A column, or an expression in its place. */
export interface Operand {
  readonly sql: string;
  /** Set if it is a column of the table itself. */
  readonly name?: string;
}

/** A value that a test writes into its SQL. */
export interface Constant {
  readonly sql: string;
  /** As a contract would hold it. Left out for an expression. */
  readonly value?: string | number | boolean;
}

const NUMBER = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i;
/** dbt runs these as Jinja even without braces. */
const BARE_CALL = /^\s*(env_var|var|doc)\s*\(/;

/** A value as Python prints it, which is how it gets into a test's SQL. */
function printed(value: Json, isWholeFloat = false): string {
  if (typeof value === 'boolean') return value ? 'True' : 'False';
  if (typeof value === 'object') return notCarried('one of its values is null, a list or a mapping');
  const text = isWholeFloat && !String(value).includes('e') ? `${value}.0` : String(value);
  refuseLong(text);
  return JINJA.test(text) || BARE_CALL.test(text) ? notCarried('it has Jinja that only dbt can run') : text;
}

/** The arguments of a generic test. It remembers which were read, since any other may change what the test means. */
export class Arguments {
  private readonly read = new Set(['model']);

  constructor(
    private readonly given: Metadata,
    readonly adapter: string | undefined,
  ) {}

  get unread(): string[] {
    const isBlank = (value: Json): boolean => value === null || (isList(value) && value.length === 0);
    return Object.entries(this.given).flatMap(([key, value]) => (this.read.has(key) || isBlank(value) ? [] : key));
  }

  has(key: string): boolean {
    return this.take(key) !== undefined;
  }

  text(key: string): string {
    return printed(this.take(key) ?? notCarried(`it lacks the argument ${key}`));
  }

  /** As it was written, for a `ref(…)`, which may be in braces. */
  reference(key: string): string {
    return String(this.take(key) ?? notCarried(`it lacks the argument ${key}`));
  }

  flag(key: string, usual: boolean): boolean {
    const value = this.take(key) ?? usual;
    return typeof value === 'boolean' ? value : notCarried(`its argument ${key} is not true or false`);
  }

  sql(key: string): string {
    return portable(this.text(key), this.adapter).trim();
  }

  column(key = 'column_name'): Operand {
    return this.operand(this.text(key));
  }

  columns(key: string, areQuoted = false): Operand[] {
    return this.list(key).map((one) => this.operand(areQuoted ? identifier(printed(one)) : printed(one)));
  }

  constant(key: string): Constant | undefined {
    return this.has(key) ? this.unquoted(this.text(key)) : undefined;
  }

  constants(key: string, areQuoted: boolean): Constant[] {
    const values = this.list(key);
    const floats = new Set<unknown>(wholeFloatsOf(values));
    return values.map((value, i) => {
      const text = printed(value, floats.has(i));
      if (!areQuoted) return this.unquoted(text);
      const constant = this.quoted(text);
      return typeof value === 'number' && String(value) === text ? { ...constant, value } : constant;
    });
  }

  /** The text of a string as the warehouse reads it between quotes. */
  quoted(inside: string): Constant & { readonly value: string } {
    if (inside.includes('\\') && !keepsBackslashes(this.adapter))
      notCarried(`it has a backslash in a string, which ${this.adapter ?? 'dbt'} may take for an escape`);
    const value = inside.replaceAll("''", "'");
    return { value, sql: literal(value) };
  }

  private unquoted(written: string): Constant {
    const text = written.trim();
    if (NUMBER.test(text))
      return { sql: text, value: String(Number(text)) === text && text.length < 16 ? Number(text) : text };
    if (/^(true|false)$/i.test(text)) return { sql: text, value: text.toLowerCase() === 'true' };
    const inside = /^'((?:[^']|'')*)'$/.exec(text)?.[1];
    return inside === undefined ? { sql: portable(text, this.adapter) } : this.quoted(inside);
  }

  private operand(written: string): Operand {
    const [, bare, quoted, ticked] =
      /^(?:([\p{L}_][\p{L}\p{N}_$]*)|"((?:[^"]|"")+)"|`([^`]+)`)$/u.exec(written.trim()) ?? [];
    const name = bare ?? quoted?.replaceAll('""', '"') ?? ticked;
    return name === undefined ? { sql: portable(written, this.adapter) } : { name, sql: identifier(name) };
  }

  private list(key: string): readonly Json[] {
    const value = this.take(key);
    if (typeof value === 'string') printed(value);
    return isList(value) && value.length > 0 ? value : notCarried(`its argument ${key} is no list of values`);
  }

  private take(key: string): Json | undefined {
    this.read.add(key);
    return member(this.given, key) ?? undefined;
  }
}
