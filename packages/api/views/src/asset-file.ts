import { type FileRecord, liveRows, type Survey } from '@cadastre/contract/survey';
import type { AssetFile } from './schemas/assets.ts';

export function fileOf({ partitionKey, schemas }: Survey, file: FileRecord): AssetFile {
  return {
    path: file.path,
    bytes: file.bytes,
    rows: liveRows(file),
    partition: Object.fromEntries(partitionKey.map((column, i) => [column, file.partition[i] ?? null])),
    bounds: (schemas[file.schema]?.columns ?? []).flatMap(({ name }, i) => {
      const stats = file.stats[i];
      return stats ? { column: name, min: stats[0], max: stats[1], nulls: stats[2] } : [];
    }),
  };
}
