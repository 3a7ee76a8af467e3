import { randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, renameSync, rmdirSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { looseJson } from '@cadastre/catalog/products/loose-json';
import { storedText } from '@cadastre/contract/format-version';
import type { History } from '@cadastre/contract/history';
import type { Manifest } from '@cadastre/contract/manifest';
import {
  CONTRACT_FILE,
  DATA_FOLDER,
  HISTORY_FILE,
  HISTORY_FOLDER,
  MANIFEST_FILE,
} from '@cadastre/contract/package-layout';
import { InputError } from '@cadastre/core/errors';
import { replaceFile } from '@cadastre/system/atomic';
import { readIfPresent, readText } from '@cadastre/system/files';
import { joinPath, shortPath } from '@cadastre/system/paths';
import { quietly, type ScratchFolder } from '@cadastre/system/scratch';
import { packageFiles } from './entry-points.ts';

/** Release 0.1 named each version's folder after its fingerprint. */
export const OLD_VERSION_FOLDER = /^[0-9a-f]{16}$/;
const NPM_IGNORE = '.npmignore';

const holdsFiles = (name: string): boolean => name === DATA_FOLDER || OLD_VERSION_FOLDER.test(name);

export function packageOf(folder: string): Manifest['package'] {
  const file = join(folder, 'package.json');
  const text = existsSync(file) ? readText(file) : '{}';
  try {
    const { name, version } = JSON.parse(text);
    return typeof name === 'string' && typeof version === 'string' ? { name, version } : undefined;
  } catch (error) {
    throw new InputError(`${shortPath(file)} is not valid JSON: ${(error as Error).message}. Correct it.`);
  }
}

function put(file: string, text: string): void {
  if (readIfPresent(file) !== text) replaceFile(file, text, { durable: false });
}

/** npm tries every rule of a file on every path below it, so each folder names only its own live files. */
function ignoreOthers(root: string, folder: string, live: ReadonlySet<string>): void {
  const path = join(root, folder);
  const items = readdirSync(path, { withFileTypes: true }).filter(
    ({ name }) => !name.startsWith('.') && name !== HISTORY_FOLDER,
  );
  for (const { name } of items.filter((item) => item.isDirectory()))
    quietly(() => ignoreOthers(root, joinPath(folder, name), live));
  const files = items.filter((item) => item.isFile()).map(({ name }) => name);
  const own = files.filter((name) => live.has(joinPath(folder, name)));
  if (own.length < files.length)
    put(join(path, NPM_IGNORE), `/*.parquet\n${own.map((name) => `!/${name}\n`).join('')}`);
  else rmSync(join(path, NPM_IGNORE), { force: true });
  if (folder && files.length === 0) quietly(() => rmdirSync(path));
}

/** Writes the package's copy of the history, and keeps that and the files of other versions out of its tarball. */
export function recordHistory(assetFolder: string, manifest: Manifest, history: History): void {
  const own = manifest.store ? undefined : manifest.location;
  const others = readdirSync(assetFolder).filter((name) => holdsFiles(name) && name !== own);
  const ignored = [HISTORY_FILE, `${DATA_FOLDER}/${HISTORY_FOLDER}`, ...others];
  put(join(assetFolder, NPM_IGNORE), ignored.map((path) => `/${path}\n`).join(''));
  put(join(assetFolder, HISTORY_FILE), `${storedText('history', history)}\n`);
  if (own === DATA_FOLDER)
    ignoreOthers(join(assetFolder, own), '', new Set(manifest.survey.files.map(({ path }) => path)));
}

/** Moves a folder into the drafts, which are removed later, so that nobody finds it half removed. */
function discard(folder: string, drafts: ScratchFolder): void {
  renameSync(folder, drafts.pathOf(randomUUID()));
}

/** Whether the manifest in a folder is that of a product whose rows were published a few at a time, and are only there. */
function isIrreplaceable(assetFolder: string): boolean {
  const { mode, store } = looseJson(join(assetFolder, MANIFEST_FILE));
  return mode !== undefined && store === undefined;
}

/** Moves in the contract and the manifest that were written to `staged`, and says whether the manifest changed. */
export function switchVersion(
  published: string,
  staged: string,
  manifest: Manifest,
  history: History,
  drafts: ScratchFolder,
): boolean {
  const [assetFolder, from] = [join(published, manifest.name), join(staged, manifest.name)];
  mkdirSync(assetFolder, { recursive: true });
  const isSame = readIfPresent(join(assetFolder, MANIFEST_FILE)) === readIfPresent(join(from, MANIFEST_FILE));
  const hasLeft = manifest.store !== undefined && !manifest.mode && !isIrreplaceable(assetFolder);
  for (const name of isSame ? [CONTRACT_FILE] : [CONTRACT_FILE, MANIFEST_FILE])
    renameSync(join(from, name), join(assetFolder, name));
  if (hasLeft && !isSame)
    for (const name of readdirSync(assetFolder).filter(holdsFiles)) discard(join(assetFolder, name), drafts);
  recordHistory(assetFolder, manifest, history);
  return !isSame;
}

export function switchEntryPoints(published: string, staged: string): void {
  for (const name of packageFiles()) {
    mkdirSync(dirname(join(published, name)), { recursive: true });
    renameSync(join(staged, name), join(published, name));
  }
}

/** The folders of assets other than these. A run that was cut short may have left one without its manifest. */
function otherAssets(published: string, kept: readonly string[]): string[] {
  const isAsset = (name: string): boolean => {
    const names = readdirSync(join(published, name)).filter((one) => one !== CONTRACT_FILE);
    return names.includes(MANIFEST_FILE) || (names.length > 0 && names.every(holdsFiles));
  };
  return (existsSync(published) ? readdirSync(published, { withFileTypes: true }) : [])
    .filter((item) => item.isDirectory() && !item.name.startsWith('.') && !kept.includes(item.name))
    .map(({ name }) => name)
    .filter(isAsset);
}

export function refuseRemoval(published: string, kept: readonly string[]): void {
  const name = otherAssets(published, kept).find((other) => isIrreplaceable(join(published, other)));
  if (name === undefined) return;
  throw new InputError(
    `The package no longer defines ${name}, whose rows are only in ${shortPath(join(published, name))}. ` +
      'Define it again, or move that folder away.',
  );
}

/** Removes the assets that the package no longer defines, and gives their names. */
export function removeOthers(published: string, kept: readonly string[], drafts: ScratchFolder): string[] {
  return otherAssets(published, kept).filter((name) => {
    const wasPublished = existsSync(join(published, name, MANIFEST_FILE));
    discard(join(published, name), drafts);
    return wasPublished;
  });
}
