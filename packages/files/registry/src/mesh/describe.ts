import { createHash } from 'node:crypto';
import type { Entry } from '@cadastre/catalog/entry';
import type { PrivacyPolicy } from '@cadastre/catalog/privacy/policy';
import { kindOf } from '@cadastre/contract/columns';
import { type FileRecord, liveRows } from '@cadastre/contract/survey';
import { parserOf, type Value } from '@cadastre/contract/values';
import type { Json, Metadata } from '@cadastre/core/json';
import { fileIndexOf } from '@cadastre/cost/file-index';
import { fullPath } from '@cadastre/lake/files/locate';
import { isSeries } from '@cadastre/lake/tables/series';
import { parseNumber } from '@cadastre/mql/constants';
import { joinPath, splitPath } from '@cadastre/system/paths';
import { MESH } from '../access.ts';
import { isStorable, metadataFlaw } from '../checks/values.ts';
import type { FileRow } from '../store/dialect.ts';

export interface MeshFile extends Pick<FileRow, 'fid' | 'namespace' | 'name' | 'size' | 'checksums' | 'metadata'> {
  /** The id that it has while its path is shown, if it is withheld, and the other way round. */
  readonly otherFid: string;
}

const hashOf = (text: string): string => createHash('sha256').update(text).digest('hex');

export const shortHash = (text: string): string => hashOf(text).slice(0, 24);
export const fidOf = (name: string): string => `mesh-${shortHash(name)}`;

/** The folder that an asset's files are named below, as the workspace knows it. */
export function folderOf({ contracts: { catalog } }: PrivacyPolicy, entry: Entry): string {
  const location = catalog.workspace.relative(catalog.locationOf(entry));
  return entry.origin.kind === 'lake' && entry.origin.loose ? splitPath(location).folder : location;
}

/** Numbers and booleans as such. Dates and times stay text, which sorts as they do. */
function jsonOf(value: Value, type = 'VARCHAR'): Json {
  if (value === null) return null;
  const kind = kindOf(type);
  if (kind === 'boolean') return parserOf(type)(value) === 1;
  const number = kind === 'integer' || kind === 'decimal' || kind === 'float' ? parseNumber(value) : undefined;
  return number !== undefined && !metadataFlaw({ number }) ? number : value;
}

/** How much of a digest comes from the catalog. The rest comes from what the contracts withhold. */
export const CATALOG_DIGITS = 16;

/** A dataset's metadata. Its digest changes whenever its files might. */
export function datasetMetadata(policy: PrivacyPolicy, entry: Entry): Metadata {
  const { owner, format, partitionKey, rows, bytes, survey, personal } = entry;
  const [{ catalog }, privacy] = [policy.contracts, policy.asset(entry)];
  const withheld = privacy.withheld().length ? hashOf(JSON.stringify(privacy.withheld())).slice(0, 8) : '';
  const location = catalog.workspace.relative(catalog.locationOf(entry));
  return {
    'asset.owner': owner,
    'asset.format': format,
    'asset.partition_key': partitionKey,
    'asset.rows': rows,
    'asset.bytes': bytes,
    'asset.location': location,
    ...(entry.package && { 'asset.package': entry.package.name, 'asset.version': entry.package.version }),
    'asset.digest':
      hashOf(JSON.stringify([survey, location, personal, entry.name])).slice(0, CATALOG_DIGITS) + withheld,
  };
}

/** An asset's files in batches, each named by its path as the workspace knows it, with what members may see of them. */
export async function* meshFiles(policy: PrivacyPolicy, entry: Entry): AsyncGenerator<MeshFile[]> {
  const [{ catalog }, privacy] = [policy.contracts, policy.asset(entry)];
  const survey = catalog.surveyOf(entry);
  const { schemas, columns, partitionKey } = survey;
  const keys = privacy.shownKey(
    partitionKey.map((name, i) => ({ name, i, type: columns.find((column) => column.name === name)?.type })),
  );
  const hidden = schemas.map((schema) => schema.columns.map(({ name }) => privacy.withholds(name)));
  const [folder, location] = [folderOf(policy, entry), catalog.workspace.relative(catalog.locationOf(entry))];
  const isOneFile = entry.origin.kind === 'lake' && entry.origin.loose && !isSeries(location);
  const describe = (file: FileRecord): MeshFile => {
    const plain = isOneFile ? location : fullPath(folder, file.path);
    // With the stamp, the hash cannot be matched against a list of likely values.
    const masked = joinPath(folder, shortHash(JSON.stringify([file.path, file.stamp, file.sha256])));
    const [name, other] = privacy.text(file.path) === file.path ? [plain, masked] : [masked, plain];
    const metadata: Record<string, Json> = { 'file.asset': entry.name, 'file.rows': liveRows(file) };
    const put = (key: string, value: Json): void => {
      if (isStorable(key) && (typeof value !== 'string' || isStorable(value))) metadata[key] = value;
    };
    for (const key of keys) {
      // A derived key such as month(placed_at) becomes month.placed_at, which needs no quoting.
      const term = key.type
        ? key.name
        : key.name
            .replace(/\[(\d+)\]\(/, '$1(')
            .replace(/[(,]\s*/g, '.')
            .replace(/\)$/, '');
      put(`partition.${term}`, jsonOf(file.partition[key.i] ?? null, key.type));
    }
    for (const [i, column] of (schemas[file.schema]?.columns ?? []).entries()) {
      const [min = null, max = null] = hidden[file.schema]?.[i] ? [] : (file.stats[i] ?? []);
      if (min !== null) put(`min.${column.name}`, jsonOf(min, column.type));
      if (max !== null) put(`max.${column.name}`, jsonOf(max, column.type));
    }
    const checksums: MeshFile['checksums'] = file.sha256 ? { sha256: file.sha256 } : {};
    return { fid: fidOf(name), otherFid: fidOf(other), namespace: MESH, name, size: file.bytes, checksums, metadata };
  };
  for await (const files of fileIndexOf(survey).batches()) yield files.map(describe);
}
