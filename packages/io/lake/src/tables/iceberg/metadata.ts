import { gunzipSync } from 'node:zlib';
import { isDictionary, type Json, parseJson } from '@cadastre/core/json';
import { isGzip } from '@cadastre/lake/files/text/content';
import { MAX_METADATA_BYTES } from '../snapshot/file-finder.ts';

export interface IcebergField {
  readonly id: number;
  readonly name: string;
  readonly type: IcebergType;
  readonly doc?: string;
  readonly 'initial-default'?: Json;
}

export type IcebergType =
  | string
  | { readonly type: 'struct'; readonly fields: readonly IcebergField[] }
  | { readonly type: 'list'; readonly element: IcebergType }
  | { readonly type: 'map'; readonly key: IcebergType; readonly value: IcebergType };

export interface IcebergSchema {
  readonly 'schema-id'?: number;
  readonly fields: readonly IcebergField[];
}

export interface PartitionField {
  readonly transform: string;
  readonly 'source-id'?: number;
  readonly 'source-ids'?: readonly number[];
}

export interface IcebergSnapshot {
  readonly 'snapshot-id': number | bigint;
  readonly 'parent-snapshot-id'?: number | bigint | null;
  readonly 'timestamp-ms'?: number;
  readonly 'schema-id'?: number | null;
  readonly summary?: Readonly<Record<string, string>>;
  readonly 'manifest-list'?: string;
  /** Version 1 may name its manifests here. */
  readonly manifests?: readonly string[];
  readonly 'key-id'?: string;
}

/** A table's metadata file, as far as a reader needs it. Version 1 may have only `schema` and `partition-spec`. */
export interface IcebergMetadata {
  readonly 'format-version': number;
  readonly location: string;
  readonly 'last-updated-ms'?: number;
  readonly schema?: IcebergSchema;
  readonly schemas?: readonly IcebergSchema[];
  readonly 'current-schema-id'?: number;
  readonly 'partition-spec'?: readonly PartitionField[];
  readonly 'partition-specs'?: readonly { readonly 'spec-id': number; readonly fields: readonly PartitionField[] }[];
  readonly 'default-spec-id'?: number;
  readonly 'current-snapshot-id'?: number | bigint | null;
  readonly snapshots?: readonly IcebergSnapshot[];
  readonly 'metadata-log'?: readonly { readonly 'metadata-file': string }[];
  readonly properties?: Readonly<Record<string, string>>;
}

export function checkedMetadata(json: unknown): IcebergMetadata {
  if (!isDictionary(json) || typeof json['format-version'] !== 'number' || typeof json.location !== 'string')
    throw new Error('it has no format-version or no location');
  return json as unknown as IcebergMetadata;
}

export function parseMetadata(bytes: Buffer): IcebergMetadata {
  const plain = isGzip(bytes) ? gunzipSync(bytes, { maxOutputLength: MAX_METADATA_BYTES }) : bytes;
  return checkedMetadata(parseJson(new TextDecoder().decode(plain)));
}

/** `undefined` for a table that has never been written to. */
export function currentSnapshot(metadata: IcebergMetadata): IcebergSnapshot | undefined {
  const id = metadata['current-snapshot-id'] ?? -1;
  if (id === -1) return undefined;
  const snapshot = metadata.snapshots?.find((one) => one['snapshot-id'] === id);
  if (!snapshot) throw new Error(`its current snapshot ${id} is not among its snapshots`);
  return snapshot;
}
