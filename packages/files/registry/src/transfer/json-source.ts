import { InputError } from '@cadastre/core/errors';
import { isDictionary } from '@cadastre/core/json';
import { suggest } from '@cadastre/core/suggest';
import { elementsOf, MOST_RECORD_CHARACTERS, RECORD_TOO_LONG } from './json-elements.ts';
import type { Piece, Source } from './source.ts';
import { textOf } from './text-file.ts';

/** The lists of a whole catalog, with the type of their records. */
const SECTIONS = new Map(
  Object.entries({
    users: 'user',
    roles: 'role',
    namespaces: 'namespace',
    categories: 'category',
    datasets: 'dataset',
    dataset_children: 'subset',
    named_queries: 'query',
    files: 'file',
  }),
);

async function* jsonLines(path: string, name: string): AsyncGenerator<Piece> {
  let [rest, before] = ['', 0];
  for await (const chunk of textOf(path)) {
    const lines = chunk.split(chunk.includes('\r') ? /\n|\r(?=\{)/ : '\n');
    lines[0] = rest + lines[0];
    rest = lines.pop() ?? '';
    if (rest.length > MOST_RECORD_CHARACTERS) throw new InputError(`${name}:${before + 1}: ${RECORD_TOO_LONG}`);
    yield { lines, places: lines.map((_, i) => before + i + 1) };
    before += lines.length;
  }
  if (rest) yield { lines: [rest], places: [before + 1] };
}

async function* objects(path: string, name: string, level: number): AsyncGenerator<Piece> {
  for await (const found of elementsOf(textOf(path), level, name)) {
    yield { lines: found.map(({ text }) => text), places: found.map(({ line }) => line) };
  }
}

/** Read twice, since the files may stand before the datasets that they are in. */
async function* wholeCatalog(path: string, name: string): AsyncGenerator<Piece> {
  for (const wantsFiles of [false, true]) {
    for await (const found of elementsOf(textOf(path), 2, name)) {
      const odd = found.find(({ section }) => !SECTIONS.has(section));
      if (odd)
        throw new InputError(
          `${name}:${odd.line}: Unknown list "${odd.section}". ${suggest(odd.section, [...SECTIONS.keys()])}`,
        );
      const wanted = found.filter(({ section }) => (section === 'files') === wantsFiles);
      const lines = wanted.map(({ section, text }) =>
        text.replace(/^\{(?=\s*")/, `{"type":"${SECTIONS.get(section)}",`),
      );
      yield { lines, places: wanted.map(({ line }) => line) };
    }
  }
}

function firstRecord(head: string): Record<string, unknown> | undefined {
  try {
    const value: unknown = JSON.parse(head.split(/[\r\n]/, 1)[0] ?? '');
    return isDictionary(value) && ['type', 'name', 'did'].some((key) => key in value) ? value : undefined;
  } catch {
    return undefined;
  }
}

/** JSON Lines, a list of files, objects one after another, or a whole catalog, told apart by the file's start. */
export function jsonSource(path: string, name: string, head: string): Source {
  const first = firstRecord(head);
  const isCatalog =
    /^\{\s*"(about|users|roles|namespaces|categories|dataset_children|named_queries|files)"|^\{\s*"datasets"\s*:\s*\[\s*[{\]]|"files"\s*:\s*\[\s*\{/;
  function pieces(): AsyncIterable<Piece> {
    if (head[0] === '[') return objects(path, name, 1);
    if (!first && isCatalog.test(head)) return wholeCatalog(path, name);
    return /^\{\s*[\r\n]/.test(head) ? objects(path, name, 0) : jsonLines(path, name);
  }
  return { name, asIs: /^\[?\s*\{\s*"type"\s*:\s*"cadastre-registry"/.test(head), pieces };
}
