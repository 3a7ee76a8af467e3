import { parseStored } from '@cadastre/contract/format-version';
import type { Manifest } from '@cadastre/contract/manifest';
import { DATA_FOLDER, filesFolder, MANIFEST_FILE, staysInside } from '@cadastre/contract/package-layout';
import { InputError } from '@cadastre/core/errors';
import { withdrawalOf } from '@cadastre/lake/tables/product/withdrawal';
import { UnreadableError } from '@cadastre/storage/storage';
import { readIfPresent } from '@cadastre/system/files';
import { joinPath, shortPath } from '@cadastre/system/paths';
import type { Workspace } from '@cadastre/workspace/workspace';
import { type Entry, placeOf } from '../entry.ts';

const isSound = ({ location, survey }: Partial<Manifest>): boolean =>
  Array.isArray(survey?.files) &&
  [location, ...survey.files.map((file) => file?.path)].every((path) => typeof path === 'string' && staysInside(path));

/**
 * The manifest that a product's package has now, which may be newer than its entry. Only its paths are checked, since
 * every query asks for it. One that names another store is not followed until a build has checked that this is allowed.
 * A damaged one counts as none, and is left for checks and builds to report.
 */
export function readableManifest(workspace: Workspace, { origin, packageFault }: Entry): Manifest | undefined {
  if (origin.kind !== 'package' || packageFault) return undefined;
  const file = joinPath(workspace.absolute(placeOf(origin)), MANIFEST_FILE);
  try {
    const text = readIfPresent(file);
    if (text === undefined) return undefined;
    const manifest = parseStored<Manifest>('manifest', text, shortPath(file), 'Publish the product again.');
    return isSound(manifest) && (manifest.store === undefined || manifest.store === origin.store)
      ? manifest
      : undefined;
  } catch (error) {
    if (error instanceof InputError) return undefined;
    throw error;
  }
}

/** Where a product's files are now and, in a folder that versions share, which they are. Throws `UnreadableError` if it was withdrawn. */
export async function liveFiles(
  workspace: Workspace,
  entry: Entry,
  catalogued: { readonly folder: string; paths(): string[] },
): Promise<{ folder: string; paths?: string[] }> {
  const { origin } = entry;
  const isShared = origin.kind === 'package' && origin.version === DATA_FOLDER;
  const manifest = readableManifest(workspace, entry);
  if (!manifest) return { folder: catalogued.folder, paths: isShared ? catalogued.paths() : undefined };
  const withdrawal = await withdrawalOf(manifest);
  if (withdrawal) throw new UnreadableError(withdrawal);
  const paths = manifest.location === DATA_FOLDER ? manifest.survey.files.map(({ path }) => path) : undefined;
  return { folder: filesFolder(manifest, workspace.absolute(placeOf(origin))), paths };
}
