import { MAX_RULE_CHARACTERS } from '@cadastre/contract/contract';
import { notCarried } from './not-carried.ts';

// Rules run in DuckDB, and a project's SQL is in its warehouse's dialect. What DuckDB cannot parse fails aloud, but `7 / 2`,
// `a ~ b` and `dayofweek(d)` give other answers in silence. So only what is known to mean the same is let through.

const TOKEN =
  /--[^\n]*|\/\*.*?(?:\*\/|$)|'[^']*(?:''[^']*)*'|"[^"]*(?:""[^"]*)*"|[\p{L}_][\p{L}\p{N}_$]*|\d+(?:\.\d*)?(?:e[+-]?\d+)?|\s+|[<>!]=|<>|::|\/\/|\|\||./gisu;

const words = (text: string): ReadonlySet<string> => new Set(text.split(/\s+/));

/** Words that may stand before a bracket: keywords, and functions that all the known warehouses share. */
const CALLS =
  words(`select from where and or not in exists as on using join over by having when then else case between like all
  any distinct union except intersect filter qualify is cast count sum min max avg abs coalesce nullif lower upper trim length
  round floor ceil ceiling row_number rank dense_rank lag lead`);
const SIGNS = words('( ) , . ; + - * % = < > <= >= <> != || ::');
/** Others differ in their width, or in whether they round. */
const CAST_TYPES = words('date timestamp varchar text string boolean double float64');
/** Their patterns, or the parts that they count, differ. */
const OTHER_WORDS = words('similar regexp rlike collate tablesample top');

interface Dialect {
  /** `7 / 2` is 3. */
  readonly truncates?: true;
  /** The average of integers is an integer. */
  readonly averagesWhole?: true;
  /** `'\\d'` is not a backslash and a d. */
  readonly escapes?: true;
  /** `"a"` is text, and not a name. */
  readonly quotesText?: true;
}

const DIALECTS = new Map<string | undefined, Dialect>(
  Object.entries({
    postgres: { truncates: true },
    trino: { truncates: true },
    athena: { truncates: true },
    redshift: { truncates: true, averagesWhole: true, escapes: true },
    snowflake: { escapes: true },
    bigquery: { escapes: true, quotesText: true },
    spark: { escapes: true, quotesText: true },
    databricks: { escapes: true, quotesText: true },
    glue: { escapes: true, quotesText: true },
  } as const),
);
const UNKNOWN: Dialect = { truncates: true, averagesWhole: true, escapes: true, quotesText: true };

/** Whether a backslash in a warehouse's string is only a backslash. */
export function keepsBackslashes(adapter: string | undefined): boolean {
  return adapter === 'duckdb' || !(DIALECTS.get(adapter) ?? UNKNOWN).escapes;
}

export function tokensOf(sql: string): string[] {
  return (sql.match(TOKEN) ?? []).map((token) => (/^(--|\/\*.)/s.test(token) ? ' ' : token));
}

/** The first thing in some SQL that may mean something else in DuckDB. */
function foreignPart(tokens: readonly string[], { truncates, averagesWhole, quotesText }: Dialect): string | undefined {
  /** The word before each bracket that is open. */
  const calls: string[] = [];
  for (const [i, token] of tokens.entries()) {
    const [before = '', next] = [tokens[i - 1], tokens[i + 1]];
    const isCastType = before === '::' || (before === 'as' && calls.at(-1) === 'cast');
    if (token === '(') calls.push(before);
    if (token === ')') calls.pop();
    if (isCastType) {
      const isExact = next === '(' ? /^(decimal|numeric)$/.test(token) : CAST_TYPES.has(token);
      if (!isExact) return `a cast to ${token}`;
    } else if (token[0] === "'") {
      // Even where it is no escape in a string, it is one in a LIKE pattern, which in DuckDB it is not.
      if (token.includes('\\')) return 'a backslash in a string';
      if (quotesText && token.slice(1, -1).includes("''")) return 'a doubled quote in a string';
    } else if (token[0] === '"') {
      if (quotesText) return 'text in double quotes';
    } else if (/^[\p{L}_]/u.test(token)) {
      if (OTHER_WORDS.has(token)) return token.toUpperCase();
      if (next === '(' && (!CALLS.has(token) || (averagesWhole && token === 'avg'))) return `the function ${token}`;
    } else if (!/^\d/.test(token) && !SIGNS.has(token) && (token !== '/' || truncates)) return `the operator ${token}`;
  }
  return undefined;
}

export const JINJA = /\{[{%#]/;

export function refuseLong(text: string): void {
  if (text.length > MAX_RULE_CHARACTERS) notCarried('it is longer than a rule may be');
}

/** A piece of a project's SQL without its comments, if DuckDB would read it as the warehouse does. */
export function portable(sql: string, adapter: string | undefined): string {
  if (JINJA.test(sql)) notCarried('it has Jinja that only dbt can run');
  refuseLong(sql);
  const tokens = tokensOf(sql);
  if (adapter !== 'duckdb') {
    const plain = tokens.filter((token) => token.trim()).map((token) => token.toLowerCase());
    const part = foreignPart(plain, DIALECTS.get(adapter) ?? UNKNOWN);
    if (part) notCarried(`its SQL has ${part}, which may mean something else in DuckDB than in ${adapter ?? 'dbt'}`);
  }
  return tokens.join('');
}
