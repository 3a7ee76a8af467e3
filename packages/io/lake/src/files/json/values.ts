import { type Column, decimalOf, isNested } from '@cadastre/contract/columns';
import type { JsonDialect } from '@cadastre/contract/dialects';
import { leafOf, mapLeaves, parseType, typeText, UNTYPED } from '@cadastre/contract/type-tree';
import { at } from '@cadastre/core/collections';
import { convert } from '@cadastre/lake/query/convert';
import type { Engine } from '@cadastre/lake/query/engine';
import type { FileScan, ScanRequest } from '../format.ts';
import { withoutMarkers } from '../text/markers.ts';
import { fieldName, typedValue, withFileNames } from '../text/typed-value.ts';
import { jsonSource, readablePaths } from './source.ts';

export interface JsonSchema {
  readonly columns: readonly Column[];
  readonly json: JsonDialect;
}

/** DuckDB would make a decimal from a double, so those are read as text. So is what has no type. */
function typeAsRead(nested: string): string {
  const isText = (type: string): boolean => type === UNTYPED || decimalOf(type) !== undefined;
  return typeText(mapLeaves(parseType(nested), (leaf) => (isText(leaf.type) ? leafOf('VARCHAR') : leaf)));
}

/** A value's text, or null if the user declared it a null marker. */
export function writtenText(index: number, nulls: readonly string[]): string {
  return nulls.length > 0 ? withoutMarkers(fieldName(index), nulls) : fieldName(index);
}

export async function scanJson(engine: Engine, { paths, names, schema, wanted }: ScanRequest): Promise<FileScan> {
  const { columns, json } = schema as JsonSchema;
  const asked = new Map(wanted.map(({ index, type }) => [index, type]));
  const keys = columns.map(({ name, type: own }, index): Column => {
    const [type = own, { isNative }] = [asked.get(index), at(json.columns, index)];
    if (type === 'JSON') return { name, type };
    if (isNative && isNested(own)) return { name, type: isNested(type) ? typeAsRead(own) : 'VARCHAR' };
    return { name, type: isNative && type === own && !decimalOf(own) && json.nulls.length === 0 ? own : 'VARCHAR' };
  });
  const select = keys.map((_, i) => fieldName(i)).join(', ') || '1';
  return {
    from: withFileNames(select, jsonSource(await readablePaths(engine, paths, json), json, keys), names),
    value(index, type) {
      const { name, type: read } = at(keys, index);
      const field = fieldName(index);
      if (isNested(read)) return convert(field, read, { name, type });
      if (read !== 'VARCHAR') return field;
      const text = writtenText(index, json.nulls);
      if (type === 'VARCHAR') return text;
      // A string that is no JSON is quoted, so that it is refused as any other misfit is.
      const parsed = `coalesce(TRY_CAST(${text} AS JSON), to_json(${text}))`;
      return typedValue(isNested(type) ? parsed : text, { name, type }, at(json.columns, index), json);
    },
  };
}
