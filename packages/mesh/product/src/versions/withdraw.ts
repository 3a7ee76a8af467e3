import type { History, KeptVersion } from '@cadastre/contract/history';
import { currentVersion } from '@cadastre/contract/history';
import { DATA_FOLDER, HISTORY_FOLDER } from '@cadastre/contract/package-layout';
import { compareReleases, majorOf } from '@cadastre/contract/semver';
import { InputError } from '@cadastre/core/errors';
import { few } from '@cadastre/core/text';
import { noticeName } from '@cadastre/lake/tables/product/withdrawal';
import { openStorage } from '@cadastre/storage/schemes';
import { joinPath } from '@cadastre/system/paths';
import pMap from 'p-map';
import { DataFolder, manifestPath } from './data-folder.ts';
import { renewCopy } from './gc.ts';
import type { Owned } from './owned.ts';

export interface WithdrawOptions {
  /** What its readers are told. */
  readonly reason?: string;
  /** What they are told to use. By default, the highest release of the same major version, or of any. */
  readonly successor?: string;
}

export interface Withdrawn {
  readonly asset: string;
  readonly versions: readonly number[];
  readonly successor: string;
  /** How many files were removed. Those that a remaining version shares stay. */
  readonly files: number;
  /** Releases whose tarballs hold the rows themselves, and have to be taken off the registry. */
  readonly tarballs: readonly string[];
}

function versionsNamed(history: History, asset: string, wanted: string): KeptVersion[] {
  const found = history.versions.filter(
    ({ number, releases }) => String(number) === wanted || releases.includes(wanted.replace(/^v/, '')),
  );
  const known = history.versions.toReversed().flatMap(({ number, releases }) => [String(number), ...releases]);
  if (found.length === 0) throw new InputError(`${asset} has no kept version ${wanted}. It has ${few(known, 12)}.`);
  if (found.includes(currentVersion(history)))
    throw new InputError(
      `Version ${wanted} is the current one of ${asset}. Publish its successor, or roll back, and then withdraw it.`,
    );
  return found;
}

/**
 * Takes versions out of a product's history, released or not, and removes the files that only they have. A notice is left
 * for each, first, so that no reader meets a missing file without one.
 */
export async function withdraw(
  product: Owned,
  wanted: readonly string[],
  options: WithdrawOptions,
): Promise<Withdrawn> {
  const {
    root,
    manifest: { name, store, package: own },
  } = product;
  const data = await DataFolder.open(root);
  const before = data.requireHistory(name);
  const gone = new Set(wanted.flatMap((one) => versionsNamed(before, name, one)));
  const kept = before.versions.filter((version) => !gone.has(version));
  const remaining = kept.flatMap(({ releases }) => releases).sort(compareReleases);
  const successorOf = ({ releases: [release] }: KeptVersion): string => {
    const sameLine = remaining.findLast((other) => release !== undefined && majorOf(other) === majorOf(release));
    return (
      options.successor ??
      (own ? `${own.name}@${sameLine ?? remaining.at(-1) ?? 'latest'}` : `version ${before.current}`)
    );
  };
  const filesOf = async (version: KeptVersion): Promise<string[]> => {
    const { location, survey } = await data.manifestOf(version);
    return [joinPath(DATA_FOLDER, manifestPath(version)), ...survey.files.map(({ path }) => joinPath(location, path))];
  };
  const doomed = new Set((await pMap(gone, filesOf, { concurrency: 4 })).flat());
  for (const version of kept) for (const path of await filesOf(version)) doomed.delete(path);

  const notices: string[] = [];
  // One with the same files as a version that stays has nothing of its own to withdraw.
  for (const version of [...gone].filter(({ manifest }) => !kept.some((other) => other.manifest === manifest))) {
    const notice = noticeName(await data.manifestOf(version));
    const what = `${name} ${version.releases.join(', ') || `version ${version.number}`}`;
    const why = options.reason ? `: ${options.reason.replace(/\.$/, '')}` : '';
    await data.storage.replaceText(
      `${HISTORY_FOLDER}/${notice}`,
      `${what} was withdrawn on ${new Date().toISOString().slice(0, 10)}${why}. Use ${successorOf(version)}\n`,
      undefined,
    );
    notices.push(notice);
  }
  const history = {
    ...before,
    epoch: data.epoch + 1,
    versions: kept,
    withdrawn: [...new Set([...(before.withdrawn ?? []), ...notices])],
  };
  if (!(await data.commit(history))) return withdraw(product, wanted, options);
  const storage = await openStorage(root);
  await pMap(doomed, (path) => storage.remove(path), { concurrency: storage.concurrency });
  await renewCopy(product);
  return {
    asset: name,
    versions: [...gone].map(({ number }) => number),
    successor: [...new Set([...gone].map(successorOf))].join(' or '),
    files: [...doomed].filter((path) => path.endsWith('.parquet')).length,
    tarballs: store ? [] : [...gone].flatMap(({ releases }) => releases.map((one) => `${own?.name}@${one}`)),
  };
}
