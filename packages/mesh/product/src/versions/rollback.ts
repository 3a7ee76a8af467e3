import { join } from 'node:path';
import { currentVersion, type History, type KeptVersion } from '@cadastre/contract/history';
import { PUBLISHED_FOLDER } from '@cadastre/contract/package-layout';
import { InputError } from '@cadastre/core/errors';
import { few } from '@cadastre/core/text';
import { withLock } from '@cadastre/system/lock';
import { refuseReadOnly, whyReadOnly } from '@cadastre/system/read-only';
import { scratchFolder } from '@cadastre/system/scratch';
import { writeEntryPoints } from '../entry-points.ts';
import { packaged } from '../manifest.ts';
import { packageOf, switchEntryPoints, switchVersion } from '../package-files.ts';
import { packageManifests } from './base.ts';
import { DataFolder } from './data-folder.ts';
import type { Owned } from './owned.ts';
import { partsOf, refuseLost } from './parts.ts';

export interface RolledBack {
  readonly asset: string;
  readonly from: number;
  readonly to: number;
  readonly rows: number;
  readonly fingerprint: string;
}

function targetIn(history: History, name: string, to: number | undefined): KeptVersion {
  const wanted = to ?? currentVersion(history).parent;
  const target = history.versions.find(({ number }) => number === wanted);
  if (target) return target;
  const kept = few(history.versions.map(({ number }) => String(number)).reverse(), 10);
  if (wanted === undefined) throw new InputError(`${name} is at its first version, so there is none to go back to.`);
  throw new InputError(`${name} has no version ${wanted}. Give --to with one of those that are kept: ${kept}.`);
}

/** Makes a kept version the current one: by default, the one that the current was made from. No file is changed or removed. */
export async function rollBack(product: Owned, to?: number): Promise<RolledBack> {
  const {
    folder,
    root,
    manifest: { name, store },
  } = product;
  const published = join(folder, PUBLISHED_FOLDER);
  refuseReadOnly(whyReadOnly(published));
  const drafts = scratchFolder(published);
  const attempt = async (): Promise<RolledBack> => {
    const data = await DataFolder.open(root);
    const before = data.requireHistory(name);
    const { number, inputs, rows, fingerprint } = targetIn(before, name, to);
    const history = {
      ...before,
      current: number,
      isRolledBack: before.isRolledBack || number !== before.current,
    };
    const manifest = packaged(await data.manifestOf(currentVersion(history)), {
      package: packageOf(folder),
      store,
      inputs,
    });
    refuseLost(
      `Version ${number} of ${name}`,
      await partsOf(manifest.survey, await data.storageOf(manifest)),
      'Choose another with --to.',
    );
    const all = packageManifests(published);
    const staged = drafts.pathOf('entry-points');
    writeEntryPoints(
      staged,
      all.map((other) => (other.name === name ? manifest : other)),
    );
    if (!(await data.commit(history))) return attempt();
    switchVersion(published, staged, manifest, history, drafts);
    switchEntryPoints(published, staged);
    return { asset: name, from: before.current, to: number, rows, fingerprint };
  };
  return withLock(folder, attempt).finally(drafts.remove);
}
