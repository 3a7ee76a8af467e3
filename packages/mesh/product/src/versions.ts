import { existsSync, readdirSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Manifest } from '@cadastre/contract/manifest';
import { MANIFEST_FILE } from '@cadastre/contract/package-layout';
import { replaceFile } from '@cadastre/system/atomic';
import { readIfPresent } from '@cadastre/system/files';
import { isRunning } from '@cadastre/system/process';
import { faultsIn } from './verify.ts';

const VERSION_FOLDER = /^[0-9a-f]{16}$/;
const DRAFT_FOLDER = /^\.draft-(\d+)-/;

export function draftPrefix(published: string): string {
  return join(published, `.draft-${process.pid}-`);
}

/** Removes what killed runs left behind. */
export function removeDeadDrafts(published: string): void {
  for (const name of readdirSync(published)) {
    const pid = DRAFT_FOLDER.exec(name)?.[1];
    if (pid && !isRunning(Number(pid))) rmSync(join(published, name), { recursive: true, force: true });
  }
}

/**
 * Makes a draft the current version, and says whether anything changed. Files go in beside the last version's, and
 * replacing the manifest is the one step that switches from those to these.
 */
export async function commitVersion(assetFolder: string, draft: string, manifest: Manifest): Promise<boolean> {
  const version = join(assetFolder, manifest.location);
  const text = `${JSON.stringify(manifest)}\n`;
  const intact = manifest.store !== undefined || (await faultsIn(version, manifest)).length === 0;
  if (!intact) {
    rmSync(version, { recursive: true, force: true });
    renameSync(draft, version);
  }
  const isSame = readIfPresent(join(assetFolder, MANIFEST_FILE)) === text;
  if (!isSame) replaceFile(join(assetFolder, MANIFEST_FILE), text);
  for (const name of readdirSync(assetFolder)) {
    if (!VERSION_FOLDER.test(name) || (name === manifest.location && !manifest.store)) continue;
    // Moved away first, so that a reader never finds a version that is half removed.
    renameSync(join(assetFolder, name), `${draft}-${name}`);
    rmSync(`${draft}-${name}`, { recursive: true });
  }
  return !intact || !isSame;
}

/** Removes the assets that the package no longer defines, and gives their names. */
export function removeOthers(published: string, kept: readonly string[]): string[] {
  const others = readdirSync(published).filter(
    (name) => !kept.includes(name) && existsSync(join(published, name, MANIFEST_FILE)),
  );
  for (const name of others) rmSync(join(published, name), { recursive: true });
  return others;
}
