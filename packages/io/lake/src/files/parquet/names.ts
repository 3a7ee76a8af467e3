import type { FileColumn } from '@cadastre/contract/survey';
import { at, distinct } from '@cadastre/core/collections';
import { fold } from '@cadastre/core/text';
import { PackedRecord } from '@cadastre/lake/file-index/packed-record';
import type { Parts } from '../reading.ts';

/** Names that SQL can tell apart, made as DuckDB makes them: `C0` for an empty one, and `a_1` for a second `a` or `A`. */
export function distinctNames(names: readonly string[]): string[] {
  const [given, taken] = [new Set(names.map(fold)), new Set<string>()];
  return names.map((original, position) => {
    const stem = original || `C${position}`;
    let name = stem;
    for (let n = 1; taken.has(fold(name)) || (name !== original && given.has(fold(name))); n++) name = `${stem}_${n}`;
    taken.add(fold(name));
    return name;
  });
}

const originalOf = ({ name, original = name }: FileColumn): string => original;

function renamed(column: FileColumn, name: string): FileColumn {
  const { original = column.name, ...rest } = column;
  return { ...rest, name, ...(name !== original && { original }) };
}

/** A file's columns under names that SQL can tell apart. */
export function withDistinctNames(columns: readonly FileColumn[]): FileColumn[] {
  const names = distinctNames(columns.map(originalOf));
  return columns.map((column, i) => renamed(column, names[i] ?? column.name));
}

/** Where one file has both `a` and `A`, they are two columns in every file, in whichever order it has them or only one. */
export function matchClashingNames(parts: Parts): Parts {
  if (!parts.schemas.some(({ columns }) => columns.some(({ original }) => original))) return parts;
  const own = parts.schemas.map((schema) => ({ ...schema, columns: withDistinctNames(schema.columns) }));
  const clashing = new Set(
    own.flatMap(({ columns }) => columns.flatMap(({ original }) => (original ? fold(original) : []))),
  );
  // A spelling that one file has twice is told apart by its turn.
  const keysOf = (columns: readonly FileColumn[]): string[] => {
    const turns = new Map<string, number>();
    return columns.map((column) => {
      const original = originalOf(column);
      if (!clashing.has(fold(original))) return `0:${fold(column.name)}`;
      turns.set(original, (turns.get(original) ?? 0) + 1);
      return `${turns.get(original)}:${original}`;
    });
  };
  const keys = [...new Set(own.flatMap(({ columns }) => keysOf(columns)))];
  const names = distinctNames(keys.map((key) => key.slice(key.indexOf(':') + 1)));
  const nameOf = new Map(keys.flatMap((key, i) => (key.startsWith('0:') ? [] : [[key, names[i]] as const])));
  const schemas = own.map((schema) => {
    const found = keysOf(schema.columns).map((key) => nameOf.get(key));
    return { ...schema, columns: schema.columns.map((column, i) => renamed(column, found[i] ?? column.name)) };
  });
  const texts = schemas.map((schema) => JSON.stringify(schema));
  const numbers = new Map([...new Set(texts)].map((text, i) => [text, i]));
  const files = parts.files.map((file) =>
    PackedRecord.with(file, { schema: numbers.get(at(texts, file.schema)) ?? file.schema }),
  );
  return { schemas: distinct(schemas), files };
}
