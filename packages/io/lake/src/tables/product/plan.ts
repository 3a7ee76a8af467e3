import { currentVersion, parseHistory } from '@cadastre/contract/history';
import { parseManifest } from '@cadastre/contract/manifest';
import { DATA_FOLDER, HISTORY_FILE, HISTORY_FOLDER } from '@cadastre/contract/package-layout';
import { InputError } from '@cadastre/core/errors';
import { type Storage, type StoredFile, UnreadableError } from '@cadastre/storage/storage';
import { kindOfFile } from '../file-kinds.ts';
import type { PlanContext, TableLocation, TablePlan } from '../format.ts';
import { dataFilesOf, rejection } from '../hive/data-files.ts';
import { planPaths } from '../hive/plan.ts';

async function currentFiles(storage: Storage): Promise<Set<string>> {
  const read = async <T>(name: string, parse: (text: string, file: string) => T): Promise<T> => {
    const path = `${HISTORY_FOLDER}/${name}`;
    const stored = await storage.readText(path);
    if (!stored) throw new UnreadableError(`${path} is not there, so its live files are unknown. Publish it again`);
    try {
      return parse(stored.text, path);
    } catch (error) {
      throw error instanceof InputError ? new UnreadableError(error.message.replace(/\.$/, '')) : error;
    }
  };
  const { location, survey } = await read(
    currentVersion(await read(HISTORY_FILE, parseHistory)).manifest,
    parseManifest,
  );
  if (location !== DATA_FOLDER)
    throw new UnreadableError(`its current version is in the folder ${location} beside it. Use that folder`);
  return new Set(survey.files.map(({ path }) => path));
}

/** A product's data folder holds the files of many versions, of which only the current one's count. */
export async function planDataFolder(
  table: TableLocation,
  listing: readonly StoredFile[],
  context: PlanContext,
): Promise<TablePlan> {
  const live = await currentFiles(table.storage);
  const whole = { ...table, shared: false };
  const candidates = listing.filter((file) => kindOfFile(file).kind !== 'other');
  const present = new Set(candidates.map(({ path }) => path));
  const data = await dataFilesOf(
    whole,
    candidates.filter(({ path }) => live.has(path)),
    context,
  );
  const others = candidates
    .filter(({ path }) => !live.has(path))
    .map((file) => rejection(file, "not in the product's current version", true));
  const missing = [...live]
    .filter((path) => !present.has(path) && !table.isExcluded?.(path))
    .map((path) =>
      rejection({ path, bytes: 0 }, "the product's manifest lists it, but it is not there. Publish it again"),
    );
  return planPaths(whole, { ...data, rejected: [...data.rejected, ...others, ...missing] });
}
