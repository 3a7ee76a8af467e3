import { leafOf, mapLeaves, parseType, typeText } from '@cadastre/contract/type-tree';
import { at } from '@cadastre/core/collections';
import { convert } from '@cadastre/lake/query/convert';
import type { Engine } from '@cadastre/lake/query/engine';
import { identifier, pathsLiteral } from '@cadastre/lake/query/quote';
import type { FileScan, ScanRequest } from '../format.ts';
import { NANOSECOND_TIMES } from '../physical.ts';

/** A file's own type as DuckDB reads it, which for times without nanoseconds is exact. */
function asRead(physical: string): string {
  return typeText(mapLeaves(parseType(physical), ({ type }) => leafOf(NANOSECOND_TIMES.get(type) ?? type)));
}

export async function scanParquet(
  engine: Engine,
  { paths: localPaths, schema, wanted }: ScanRequest,
): Promise<FileScan> {
  const { columns } = schema;
  // Geometries stay the bytes that the file has. DuckDB would refuse the whole file over metadata that it does not know.
  if (schema.isGeoParquet) await engine.run('SET GLOBAL enable_geoparquet_conversion = false');
  const { paths, raw } = wanted.some(({ index }) => at(columns, index).physical)
    ? await (await import('./exact-paths.ts')).exactPaths(engine, localPaths, schema, wanted)
    : { paths: localPaths, raw: undefined };
  const isRenamed = columns.some(({ original }) => original !== undefined);
  const alias = isRenamed ? ` AS files(${columns.map(({ name }) => identifier(name)).join(', ')})` : '';
  const chosen = new Set(wanted.flatMap(({ index, isChosen }) => (isChosen ? index : [])));
  return {
    // Without can_have_nan, DuckDB skips row groups by bounds that leave NaN out.
    from: `FROM read_parquet(${pathsLiteral(paths)}, hive_partitioning = false, can_have_nan = true)${alias}`,
    value(index, type, sources) {
      const { name, type: plain, physical, label = name } = at(columns, index);
      const stored = physical && !raw?.has(index) ? asRead(physical) : (physical ?? plain);
      // DuckDB leaves a field with no name as it is. Spelled otherwise, its struct is built again with the name it was given.
      return convert(identifier(name), stored.replace(/"C(\d+)" /g, '"c$1" '), {
        name: label,
        type,
        isChosen: chosen.has(index),
        sources,
      });
    },
  };
}
