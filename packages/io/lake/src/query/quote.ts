import type { Value } from '@cadastre/contract/values';

export function identifier(name: string): string {
  return `"${name.replaceAll('"', '""')}"`;
}

export function literal(value: Value): string {
  if (value === null) return 'NULL';
  // The parser stops at a NUL, even inside quotes.
  if (value.includes('\0')) return `(${value.split('\0').map(literal).join(' || chr(0) || ')})`;
  return `'${value.replaceAll("'", "''")}'`;
}

const LONG_LIST = 50;
const [NULL_MARK, SEPARATOR] = ['\x1e', '\x1f'];

/** A list of texts. DuckDB takes kilobytes to parse each item of one, so a long list is given as one text to split. */
export function listLiteral(values: readonly Value[]): string {
  const isMarked = (value: Value): boolean => value !== null && (value === NULL_MARK || value.includes(SEPARATOR));
  if (values.length < LONG_LIST || values.some(isMarked)) return `[${values.map(literal).join(', ')}]`;
  const list = `string_split(${literal(values.map((value) => value ?? NULL_MARK).join(SEPARATOR))}, '${SEPARATOR}')`;
  return values.includes(null) ? `list_transform(${list}, lambda item: nullif(item, '${NULL_MARK}'))` : list;
}

/** DuckDB expands `*`, `?` and `[` in a path even when it is given a list of files. */
const unexpanded = (path: string): string => path.replace(/[*?[]/g, '[$&]');

export const pathLiteral = (path: string): string => literal(unexpanded(path));

export const pathsLiteral = (paths: readonly string[]): string => listLiteral(paths.map(unexpanded));

const TYPE_TEXT = /^(?:"(?:[^"]|"")*"|[\w ,()[\]])+$/;

/** A type's name. Types come from manifests, which others write, so anything but a type is refused. */
export function typeName(type: string): string {
  let depth = 0;
  const bare = type.replace(/"[^"]*"/g, '');
  const isClosed = [...bare].every((char) => {
    depth += Number(char === '(') - Number(char === ')');
    return depth > 0 || (depth === 0 && char !== ',');
  });
  if (!TYPE_TEXT.test(type) || !isClosed || depth !== 0) throw new TypeError(`Not a type: ${type}`);
  return type;
}

export function cast(expression: string, type: string): string {
  return `CAST(${expression} AS ${typeName(type)})`;
}

/** SQL that works out a value once, under a name. Inside a CASE, DuckDB would otherwise do so at each use. */
export function bound(name: string, value: string, use: (name: string) => string): string {
  return `list_transform([${value}], lambda ${name}: ${use(name)})[1]`;
}

/** SQL for whether all of a text matches a pattern. */
export function matches(text: string, pattern: string): string {
  return `regexp_full_match(${text}, ${literal(pattern)})`;
}
