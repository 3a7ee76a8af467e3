import { copyFileSync, existsSync, rmSync } from 'node:fs';
import { basename } from 'node:path';
import { FORMAT_VERSIONS, type StoredFormat } from '@cadastre/contract/format-version';
import { asideName, moveAside } from '@cadastre/system/aside';
import { readIfPresent } from '@cadastre/system/files';
import { withLock } from '@cadastre/system/lock';
import { databaseAddress } from '@cadastre/workspace/database-address';
import type { Workspace } from '@cadastre/workspace/workspace';
import type { Entry } from '../entry.ts';
import { DiskDocuments } from '../lineage/events/disk.ts';
import { isRecord } from '../lineage/events/record.ts';
import { type CatalogState, readState, writeState } from './store.ts';
import { documentFile, documentIds, isStored } from './surveys.ts';

/** A file from a later release is not damaged, and its reader refuses it. */
function isDamaged<T>(file: string, format: StoredFormat, isWhole: (stored: T) => boolean): boolean {
  const text = readIfPresent(file);
  if (text === undefined) return false;
  try {
    const stored = JSON.parse(text);
    if (typeof stored.formatVersion !== 'number') return true;
    return stored.formatVersion <= FORMAT_VERSIONS[format] && !isWhole(stored);
  } catch {
    return true;
  }
}

const isCatalog = ({ lakes, entries }: CatalogState): boolean =>
  lakes.every(({ path }) => path !== undefined) &&
  entries.every(({ name, origin, survey }) => name && origin && survey);

/** The documents of an entry's survey that are missing or do not have the content that they are named for. */
function damagedDocuments(workspace: Workspace, entry: Entry): string[] {
  const ids = isStored(workspace, entry.survey) ? documentIds(workspace, [entry]) : [entry.survey];
  return ids.filter((id) => !isStored(workspace, id)).map((id) => documentFile(workspace, id));
}

function damagedSurveys(workspace: Workspace, { entries }: CatalogState): string[] {
  return [...new Set(entries.flatMap((entry) => damagedDocuments(workspace, entry)))];
}

function damagedLineage(workspace: Workspace): string[] {
  const disk = new DiskDocuments(workspace);
  const files = disk.ids().map((id) => disk.fileOf(id));
  return files.filter((file) => isDamaged<{ record?: unknown }>(file, 'lineage', ({ record }) => isRecord(record)));
}

export function damagedCatalogFiles(workspace: Workspace): string[] {
  const [catalog, verifications] = [workspace.statePath('catalog.json'), workspace.statePath('verifications.json')];
  return [
    ...(isDamaged(catalog, 'catalog', isCatalog) ? [catalog] : damagedSurveys(workspace, readState(workspace))),
    ...(isDamaged<{ assets: [string, unknown][] }>(verifications, 'verifications', ({ assets }) => !!new Map(assets))
      ? [verifications]
      : []),
    ...damagedLineage(workspace),
  ];
}

/**
 * Moves the damaged files aside, and leaves a catalog of the entries that are still whole. Gives each file with its new
 * path, if it was not missing.
 */
export function setDamagedCatalogAside(workspace: Workspace): Promise<[file: string, kept?: string][]> {
  return withLock(workspace.statePath(), () => {
    // Beside the catalog, since old files among the surveys are removed.
    const keep = (file: string): string => moveAside(file, asideName(workspace.statePath(basename(file))));
    const files = damagedCatalogFiles(workspace);
    const moved = files.map((file): [string, string?] => [file, existsSync(file) ? keep(file) : undefined]);
    const [state, catalog] = [readState(workspace), workspace.statePath('catalog.json')];
    const entries = state.entries.filter((entry) => damagedDocuments(workspace, entry).length === 0);
    if (entries.length === state.entries.length) return moved;
    // A copy of the database's catalog is made again, with its surveys.
    if (state.copyOf && databaseAddress(workspace)) rmSync(catalog);
    else {
      copyFileSync(catalog, asideName(catalog));
      writeState(workspace, state, { ...state, entries });
    }
    return moved;
  });
}
