import {
  accessSync,
  chmodSync,
  chownSync,
  constants,
  cpSync,
  existsSync,
  mkdirSync,
  renameSync,
  rmdirSync,
  type Stats,
  statSync,
  writeFileSync,
} from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { codeOf, InputError } from '@cadastre/core/errors';
import { isLocal } from '@cadastre/storage/schemes';
import { readText } from '@cadastre/system/files';
import { linkTarget } from '@cadastre/system/links';
import { withLock } from '@cadastre/system/lock';
import { outputFailure, saveFile } from '@cadastre/system/output-file';
import { shortPath } from '@cadastre/system/paths';
import { quietly, scratchFolder } from '@cadastre/system/scratch';
import type { Workspace } from '@cadastre/workspace/workspace';
import { type SiteData, siteData } from './site-data.ts';
import type { SiteFile } from './site-files.ts';

/** All that a site has in its folder. Anything else there, such as `.git` or `CNAME`, is left alone. */
const [PAGE, FILES] = ['index.html', 'static'];
const MARK = '<meta name="cadastre-site"';

/** The built web app, which a site is a copy of. */
export interface WebApp {
  readonly folder: string;
  /** Its Content-Security-Policy. */
  readonly policy: string;
  /** Its one page, with more tags in the head. */
  page(tags: string): string;
}

export interface SiteReport extends SiteData {
  readonly folder: string;
}

function refuseUnrelatedFiles(folder: string): void {
  const page = join(folder, PAGE);
  if (statSync(page, { throwIfNoEntry: false })?.isFile() && readText(page).includes(MARK)) return;
  const taken = [PAGE, FILES].find((name) => existsSync(join(folder, name)));
  if (taken)
    throw new InputError(
      `${shortPath(join(folder, taken))} is not from an earlier site, and would be replaced. Choose another folder.`,
    );
}

function keepAccess({ uid, gid, mode }: Stats, path: string): void {
  chmodSync(path, mode);
  try {
    chownSync(path, uid, gid);
  } catch {
    // Only root can give a folder away.
  }
}

async function writeInto(folder: string, workspace: Workspace, app: WebApp, drift: boolean): Promise<SiteData> {
  const written = new Date().toISOString();
  const page = app.page(
    `<meta http-equiv="Content-Security-Policy" content="${app.policy}" />${MARK} content="${written}" />`,
  );
  const files = linkTarget(join(folder, FILES));
  const scratch = scratchFolder(dirname(files), { removeOnSignal: true });
  const draft = scratch.pathOf(FILES);
  try {
    cpSync(join(app.folder, FILES), draft, {
      recursive: true,
      filter: (file) => !basename(file).startsWith('registry-'),
    });
    mkdirSync(join(draft, 'data'));
    const data = await siteData(workspace, drift, (name, content) =>
      writeFileSync(
        join(draft, 'data', `${name}.json`),
        JSON.stringify({ written, content } satisfies SiteFile<typeof name>),
      ),
    );
    const earlier = statSync(files, { throwIfNoEntry: false });
    if (earlier) keepAccess(earlier, draft);
    // The page goes first: it is what marks the folder as a site, should this be cut short.
    saveFile(join(folder, PAGE), page);
    if (earlier) renameSync(files, scratch.pathOf('earlier'));
    renameSync(draft, files);
    return data;
  } finally {
    scratch.remove();
  }
}

/** Only while they are empty, since another run may have filled them. */
function removeMade(folder: string, first: string): void {
  quietly(() => {
    for (let path = folder; path.length >= first.length; path = dirname(path)) rmdirSync(path);
  });
}

/** Writes the catalog's pages to a folder. An earlier site there is replaced only once the new one is whole. */
export async function writeSite(
  workspace: Workspace,
  app: WebApp,
  target: string,
  { drift = true } = {},
): Promise<SiteReport> {
  if (!isLocal(target)) throw new InputError(`${target} is not a folder. Write the site to one, and upload that.`);
  const folder = resolve(target);
  let made: string | undefined;
  try {
    made = mkdirSync(linkTarget(folder), { recursive: true });
    accessSync(folder, constants.W_OK);
    // The catalog is read under the lock too, so that an older site never replaces a newer one.
    return await withLock(folder, async () => {
      refuseUnrelatedFiles(folder);
      return { folder, ...(await writeInto(folder, workspace, app, drift)) };
    });
  } catch (error) {
    if (made) removeMade(linkTarget(folder), made);
    if (!codeOf(error)?.match(/^E[A-Z]+$/)) throw error;
    throw outputFailure(folder, error);
  }
}
