import { type Key, keysOf, type Schema, schemaIn } from './json-schemas.ts';
import { blocks, capitalized, code, linkTo, sentence, table } from './markdown.ts';

const TYPE_NAMES: Readonly<Record<string, string>> = { string: 'text', object: 'mapping' };

const either = (choices: readonly string[]): string =>
  new Intl.ListFormat('en-GB', { type: 'disjunction' }).format(new Set(choices));

function rangeOf({ minimum, exclusiveMinimum, maximum = Number.MAX_SAFE_INTEGER }: Schema): string {
  const limits = [
    ['from', minimum],
    ['above', exclusiveMinimum],
    ['up to', maximum < Number.MAX_SAFE_INTEGER ? maximum : undefined],
  ] as const;
  return limits.map(([word, limit]) => (limit === undefined ? '' : ` ${word} ${limit.toLocaleString('en')}`)).join('');
}

function typeOf(schema: Schema): string {
  const values = schema.const === undefined ? schema.enum : [schema.const];
  if (values) return either(values.map((value) => code(String(value))));
  if (schema.anyOf) return either(schema.anyOf.map(typeOf));
  if (schema.format === 'date') return 'date';
  const inner = schemaIn(schema.items ?? (schema.properties ? undefined : schema.additionalProperties));
  const innerType = inner && typeOf(inner);
  if (innerType) {
    const container = schema.items ? 'list of' : 'mapping of names to';
    return `${container} ${innerType.includes(' or ') ? `(${innerType})` : innerType}`;
  }
  return either([schema.type ?? []].flat().map((type) => TYPE_NAMES[type] ?? type)) + rangeOf(schema);
}

function defaultOf({ schema, isRequired }: Key): string {
  if (isRequired) return 'Required';
  const value = schema.default;
  if (typeof value !== 'object') return value === undefined ? '' : code(String(value));
  return Object.keys(value ?? {}).length ? code(JSON.stringify(value).replaceAll('","', '", "')) : '';
}

/** A default that the code applies after parsing is not in the schema. It ends the description, as "By default, …". */
function row(key: Key, label: string): string[] {
  const [meaning = '', stated] = (key.schema.description ?? '').split('. By default, ');
  return [label, typeOf(key.schema), stated ? capitalized(stated) : defaultOf(key), meaning];
}

/** A table of the top-level keys, and then one for each of them that holds other keys. */
export function keysReference(schema: Schema): string {
  const header = ['Key', 'Type', 'Default', 'Meaning'];
  const groups: { top: Key; inner: Key[] }[] = [];
  for (const key of keysOf(schema)) {
    if (key.path.includes('.')) groups.at(-1)?.inner.push(key);
    else groups.push({ top: key, inner: [] });
  }
  const overview = groups.map(({ top, inner }) =>
    row(top, inner.length ? linkTo(top.path, code(top.path)) : code(top.path)),
  );
  const sections = groups
    .filter(({ inner }) => inner.length)
    .map(({ top, inner }) => {
      const rows = inner.map((key) => row(key, code(key.path.slice(top.path.length).replace(/^(\[\])?\./, ''))));
      return blocks(`### ${top.path}`, sentence(top.schema.description ?? ''), table(header, rows));
    });
  return blocks('## Keys', table(header, overview), ...sections);
}
