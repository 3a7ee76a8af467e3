import { fold } from '@cadastre/core/text';
import { identifier } from '@cadastre/lake/query/quote';
import { notCarried } from './not-carried.ts';
import { portable, refuseLong, tokensOf } from './portable-sql.ts';
import { REFERENCE } from './references.ts';

const CALL = new RegExp(`\\{\\{-?\\s*(${REFERENCE.source})\\s*-?\\}\\}`, 'g');
/** Comments, and settings that the manifest has already. */
const SILENT = /\{#.*?#\}|\{\{-?\s*config\s*\(.*?\)\s*-?\}\}/gs;
/** Stands for a table while the rest is looked at. */
const MARK = /cadastre_table_(\d+)/g;

/** `WITH orders AS (…)` hides the table `orders` from all that follows, which in dbt has a schema before its name. */
function refuseHidden(sql: string, tables: readonly string[]): void {
  const tokens = tokensOf(sql).filter((token) => token.trim());
  const defined = new Set<string>();
  const open: (string | undefined)[] = [];
  for (const [i, token] of tokens.entries()) {
    const isDefinition = /^as$/i.test(tokens[i - 1] ?? '');
    if (token === '(') open.push(isDefinition ? fold(tokens[i - 2]?.replaceAll('"', '') ?? '') : undefined);
    if (token === ')') defined.add(open.pop() ?? '');
    const table = tables[Number(/^cadastre_table_(\d+)$/.exec(token)?.[1])];
    if (table !== undefined && defined.has(fold(table)))
      notCarried(`its own WITH query ${table} would hide the table of that name`);
  }
}

/** A singular test's query with entities in place of `ref(…)` and `source(…)`. */
export function singularQuery(
  code: string,
  adapter: string | undefined,
  entityOf: (reference: string) => string,
): string {
  refuseLong(code);
  const tables: string[] = [];
  const marked = code
    .replace(SILENT, '')
    .replace(CALL, (_, call: string) => `cadastre_table_${tables.push(entityOf(call)) - 1}`);
  const plain = portable(marked, adapter);
  refuseHidden(plain, tables);
  const lines = plain.replace(MARK, (_, i: string) => identifier(tables[Number(i)] ?? ''));
  return tokensOf(lines).map(tidied).join('').trim().replace(/;$/, '');
}

/** Space that comments and Jinja leave behind would keep YAML from showing the query line by line. */
const tidied = (token: string): string => (token.trim() ? token : token.replace(/^\s*\n/, '\n').replaceAll('\t', '  '));
