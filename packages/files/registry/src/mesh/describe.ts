import { createHash } from 'node:crypto';
import type { Entry } from '@cadastre/catalog/entry';
import type { PrivacyPolicy } from '@cadastre/catalog/privacy/policy';
import { kindOf } from '@cadastre/contract/columns';
import { type FileRecord, liveRows, segmentsIn, statsAt } from '@cadastre/contract/survey';
import { parserOf, type Value } from '@cadastre/contract/values';
import type { Json, Metadata } from '@cadastre/core/json';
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

export interface MeshSegment {
  /** The same mark stands for the same files, described alike. */
  readonly mark?: string;
  files(): MeshFile[];
  fids(): string[];
}

/** An asset's files, each named by its path as the workspace knows it, with what members may see of them. */
export function meshSegments(policy: PrivacyPolicy, entry: Entry): MeshSegment[] {
  const [{ catalog }, privacy] = [policy.contracts, policy.asset(entry)];
  const survey = catalog.surveyOf(entry);
  const { schemas, columns, partitionKey } = survey;
  const keys = privacy.shownKey(
    partitionKey.map((name, i) => ({ name, i, type: columns.find((column) => column.name === name)?.type })),
  );
  const hidden = schemas.map((schema) => schema.columns.map(({ name }) => privacy.withholds(name)));
  const [folder, location] = [folderOf(policy, entry), catalog.workspace.relative(catalog.locationOf(entry))];
  const isOneFile = entry.origin.kind === 'lake' && entry.origin.loose && !isSeries(location);
  const namesOf = (file: FileRecord): [shown: string, other: string] => {
    const plain = isOneFile ? location : fullPath(folder, file.path);
    // With the stamp, the hash cannot be matched against a list of likely values.
    const masked = joinPath(folder, shortHash(JSON.stringify([file.path, file.stamp, file.sha256])));
    return privacy.text(file.path) === file.path ? [plain, masked] : [masked, plain];
  };
  const describe = (file: FileRecord): MeshFile => {
    const [name, other] = namesOf(file);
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
      const [min = null, max = null] = hidden[file.schema]?.[i] ? [] : (statsAt(file, i) ?? []);
      if (min !== null) put(`min.${column.name}`, jsonOf(min, column.type));
      if (max !== null) put(`max.${column.name}`, jsonOf(max, column.type));
    }
    const checksums: MeshFile['checksums'] = file.sha256 ? { sha256: file.sha256 } : {};
    return { fid: fidOf(name), otherFid: fidOf(other), namespace: MESH, name, size: file.bytes, checksums, metadata };
  };
  const { marks, hidesPaths } = privacy;
  const masking = [marks.personal, marks.problems.length, hidesPaths, [...privacy.placeholders()]];
  const setting = JSON.stringify([entry.name, location, keys, masking]);
  const shapes = schemas.map((schema, i) => shortHash(JSON.stringify([schema.columns, hidden[i]])));
  return segmentsIn(survey.files).map(({ id, schemas: own = [], records }) => ({
    mark: id && shortHash([setting, id, ...own.map((i) => shapes[i])].join()),
    files: () => records().map(describe),
    fids: () => records().map((file) => fidOf(namesOf(file)[0])),
  }));
}
