import { type Entry, lacksSurvey } from '@cadastre/catalog/entry';
import type { PrivacyPolicy } from '@cadastre/catalog/privacy/policy';
import { jsonText, type Metadata, member } from '@cadastre/core/json';
import { checksumsText } from '@cadastre/mql/attributes';
import { MESH } from '../access.ts';
import { NEW_DATASET } from '../records/datasets.ts';
import { inParts } from '../records/selection.ts';
import { type Change, now, type View } from '../store/change.ts';
import {
  addDatasets,
  addMembers,
  type DatasetRow,
  datasetsWhere,
  removeDataset,
  removeMembers,
  saveDataset,
} from '../store/dataset-rows.ts';
import type { FileRow } from '../store/dialect.ts';
import { addFiles, FILES_AT_ONCE, findFiles, readFiles, removeFiles, replaceFiles } from '../store/file-rows.ts';
import type { Store } from '../store/store.ts';
import { CATALOG_DIGITS, datasetMetadata, type MeshFile, type MeshSegment, meshSegments } from './describe.ts';
import { exposedRetired, maskRetired } from './retired.ts';

function isSame(a: Metadata, b: Metadata): boolean {
  const keys = Object.keys(a);
  return (
    keys.length === Object.keys(b).length &&
    keys.every((key) => Object.hasOwn(b, key) && jsonText(a[key]) === jsonText(member(b, key)))
  );
}

function isCurrent(policy: PrivacyPolicy, entry: Entry, { description, metadata }: DatasetRow): boolean {
  const wanted = datasetMetadata(policy, entry);
  const [was, is] = [String(metadata['asset.digest']), String(wanted['asset.digest'])];
  // A machine without the entity files knows only the marks of the last build, and must not undo a newer one.
  const isKept =
    policy.contracts.isSecondHand && was.length > CATALOG_DIGITS && was.startsWith(is.slice(0, CATALOG_DIGITS));
  return (
    description === (entry.description ?? null) &&
    isSame(metadata, isKept ? { ...wanted, 'asset.digest': was } : wanted)
  );
}

async function differences(
  view: View,
  policy: PrivacyPolicy,
): Promise<{ changed: [Entry, DatasetRow?][]; gone: DatasetRow[] }> {
  const stored = new Map(
    (await datasetsWhere(view, (s) => s.among('namespace', [MESH]))).map((row) => [row.name, row]),
  );
  const changed: [Entry, DatasetRow?][] = [];
  for (const entry of policy.contracts.catalog.entries.filter(({ refused }) => !refused)) {
    const row = stored.get(entry.name);
    stored.delete(entry.name);
    if (!row || !(lacksSurvey(entry) || isCurrent(policy, entry, row))) changed.push([entry, row]);
  }
  return { changed, gone: [...stored.values()] };
}

/** Stores files as they are now, and makes members of those that are not. Gives their numbers. */
async function putFiles(
  change: Change,
  wanted: readonly (readonly [dataset: number, file: MeshFile])[],
): Promise<number[]> {
  const time = now();
  const stamps = {
    updated_by: null,
    updated_timestamp: time,
    retired: false,
    retired_by: null,
    retired_timestamp: null,
  };
  const found = await findFiles(
    change,
    wanted.flatMap(([, { fid, otherFid }]) => [fid, otherFid]),
  );
  const rows = new Map(
    (
      await readFiles(
        change,
        [...new Set(found.values())].map(({ no }) => no),
      )
    ).map((row) => [row.fid, row]),
  );
  const [before, after, fresh]: [FileRow[], FileRow[], Omit<FileRow, 'no'>[]] = [[], [], []];
  for (const [, { otherFid, ...file }] of wanted) {
    // A record is renamed when its path comes to be withheld or shown, so that it stays in its datasets.
    const row = rows.get(file.fid) ?? rows.get(otherFid);
    if (!row) fresh.push({ ...file, ...stamps, creator: null, created_timestamp: time });
    else if (
      row.retired ||
      row.fid !== file.fid ||
      row.size !== file.size ||
      checksumsText(row.checksums) !== checksumsText(file.checksums) ||
      !isSame(row.metadata, file.metadata)
    ) {
      before.push(row);
      after.push({ ...row, ...file, ...stamps });
    }
  }
  await replaceFiles(change, before, after);
  for (const row of [...after, ...(await addFiles(change, fresh))]) rows.set(row.fid, row);
  const members = wanted.map(([dataset, { fid }]) => [dataset, rows.get(fid) as FileRow] as const);
  const known = [...found.values()].map(({ no }) => no);
  const present = await change.rows<[number, number]>(
    (s) => `SELECT dataset, file FROM members WHERE ${s.among('file', known, 'INTEGER')}`,
  );
  const isMember = new Set(present.map(String));
  await addMembers(
    change,
    members.filter(([dataset, { no }]) => !isMember.has(String([dataset, no]))),
  );
  return members.map(([, { no }]) => no);
}

/** A file that has left storage is removed, unless a dataset or a link names it. Then it is retired, without its values. */
async function dropFiles(change: Change, numbers: readonly number[]): Promise<void> {
  const named = new Set(
    await change.column((s) =>
      [['members', 'file'] as const, ['links', 'parent'] as const, ['links', 'child'] as const]
        .map(([table, column]) => `SELECT ${column} FROM ${table} WHERE ${s.among(column, numbers, 'INTEGER')}`)
        .join(' UNION '),
    ),
  );
  const files = await readFiles(change, numbers);
  const kept = files.filter(({ no }) => named.has(no));
  await replaceFiles(
    change,
    kept,
    kept.map((file) => ({ ...file, metadata: {}, retired: true, retired_timestamp: now() })),
  );
  await removeFiles(
    change,
    files.filter(({ no }) => !named.has(no)),
  );
}

/** Takes out of a dataset the files that its asset no longer has, and gives their numbers. */
async function removeLeavers(change: Change, row: DatasetRow, segments: readonly MeshSegment[]): Promise<number[]> {
  const wanted = new Set(segments.flatMap((segment) => segment.fids()));
  const members = await change.rows<[number, string]>(
    () => `SELECT f.no, f.fid FROM members m JOIN files f ON f.no = m.file WHERE m.dataset = ${row.id}`,
  );
  const leavers = members.flatMap(([no, fid]) => (wanted.has(fid) ? [] : no));
  for (const part of inParts(leavers)) await removeMembers(change, row, part);
  return leavers;
}

/** The marks of the segments that a dataset holds already. */
function storedMarks(change: Change, row: DatasetRow | undefined): Set<string | undefined> {
  const record = row && change.definitions.mesh.get(row.name);
  return new Set(record?.digest === row?.metadata['asset.digest'] ? record?.segments : []);
}

async function apply(change: Change, policy: PrivacyPolicy): Promise<void> {
  const { changed, gone } = await differences(change, policy);
  if (!change.definitions.namespace.has(MESH)) {
    const owner = { owner_user: null, owner_role: null, creator: null, created_timestamp: now() };
    change.define('namespace', MESH, { name: MESH, description: "The catalog's assets. Read-only.", ...owner });
  }
  const ids = gone.map(({ id }) => id);
  const leaving = new Set(
    await change.column<number>((s) => `SELECT file FROM members WHERE ${s.among('dataset', ids, 'INTEGER')}`),
  );
  for (const row of gone) {
    await removeDataset(change, row);
    if (change.definitions.mesh.has(row.name)) change.define('mesh', row.name);
  }

  const fieldsOf = (entry: Entry) => ({
    description: entry.description ?? null,
    metadata: datasetMetadata(policy, entry),
  });
  for (const [entry, row] of changed)
    if (row) await saveDataset(change, { ...row, ...fieldsOf(entry), updated_timestamp: now() });
  const fresh = changed.flatMap(([entry, row]) =>
    row
      ? []
      : {
          namespace: MESH,
          name: entry.name,
          ...NEW_DATASET,
          ...fieldsOf(entry),
          creator: null,
          created_timestamp: now(),
        },
  );
  const added = new Map((await addDatasets(change, fresh)).map((row) => [row.name, row]));

  const staying = new Set<number>();
  let waiting: [number, MeshFile][] = [];
  const flush = async (): Promise<void> => {
    for (const no of await putFiles(change, waiting)) staying.add(no);
    waiting = [];
  };
  for (const [entry, old] of changed) {
    const [{ id }, stored] = [old ?? (added.get(entry.name) as DatasetRow), storedMarks(change, old)];
    const segments = meshSegments(policy, entry);
    for (const segment of segments.filter(({ mark }) => !stored.has(mark)))
      for (const file of segment.files()) if (waiting.push([id, file]) >= FILES_AT_ONCE) await flush();
    const marks = segments.flatMap(({ mark }) => mark ?? []);
    const digest = String(datasetMetadata(policy, entry)['asset.digest']);
    if (marks.length > 0) change.define('mesh', entry.name, { digest, segments: marks });
  }
  await flush();
  // Every file of an asset is a member by now, so only a dataset with more of them has any to lose.
  const kept = new Map(changed.flatMap(([entry, row]) => (row ? [[row.id, entry] as const] : [])));
  for (const row of await datasetsWhere(change, (s) => s.among('id', [...kept.keys()], 'INTEGER'))) {
    const entry = kept.get(row.id) as Entry;
    if (row.file_count === entry.files) continue;
    for (const no of await removeLeavers(change, row, meshSegments(policy, entry))) leaving.add(no);
  }
  for (const part of inParts([...leaving].filter((no) => !staying.has(no)))) await dropFiles(change, part);
  await maskRetired(change, policy);
}

export async function syncMesh(store: Store, policy: PrivacyPolicy): Promise<void> {
  const isBehind = await store.read(async (view) => {
    const { changed, gone } = await differences(view, policy);
    return changed.length + gone.length > 0 || (await exposedRetired(view, policy)).length > 0;
  });
  if (!isBehind) return;
  await store.write(null, (change) => apply(change, policy));
  store.optimizeIfDue();
}
