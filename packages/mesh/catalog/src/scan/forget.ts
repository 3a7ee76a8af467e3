import { InputError } from '@cadastre/core/errors';
import { below } from '@cadastre/lake/tables/roots';
import { absoluteLocation, isCatalogUrl } from '@cadastre/storage/schemes';
import { isWithin } from '@cadastre/system/paths';
import { appendTo, editConfig, readConfig, setLake } from '@cadastre/workspace/config';
import type { Lake } from '@cadastre/workspace/settings/lake';
import type { Workspace } from '@cadastre/workspace/workspace';
import { Catalog } from '../catalog.ts';
import type { Entry } from '../entry.ts';
import { unknownAsset } from '../names.ts';
import type { CatalogState } from '../state/store.ts';
import { updateState } from '../state/update-state.ts';
import { patternFor, topLevelNames } from './patterns.ts';

export interface ForgetReport {
  readonly forgotten: readonly string[];
  /** What was changed in `cadastre.yaml`, so that a refresh does not bring them back. */
  readonly setting: string;
}

/**
 * Takes an asset, or a scanned source with all its assets, out of the catalog. Storage is not touched. A relative path
 * starts at the folder `from`.
 */
export async function forget(workspace: Workspace, target: string, from = workspace.root): Promise<ForgetReport> {
  let report: ForgetReport = { forgotten: [], setting: '' };

  await updateState(workspace, async (state): Promise<CatalogState> => {
    const catalog = new Catalog(workspace, state);
    const { lakes } = readConfig(workspace);
    const without = (isGone: (entry: Entry) => boolean, setting: string): Entry[] => {
      report = { forgotten: state.entries.filter(isGone).map(({ name }) => name), setting };
      return state.entries.filter((entry) => !isGone(entry));
    };
    const dropLake = (source: string): CatalogState => {
      setLake(workspace, source, undefined);
      const entries = without(
        ({ origin }) => origin.kind === 'lake' && origin.source === source,
        `${source} is no longer under lakes`,
      );
      return { lakes: state.lakes.filter(({ path }) => path !== source), entries };
    };

    const excluding = (all: readonly Lake[], old: Lake, paths: readonly string[]): Lake[] => {
      const lake = { ...old, exclude: [...new Set([...(old.exclude ?? []), ...paths.map(patternFor)])] };
      setLake(workspace, lake.path, lake);
      return all.map((other) => (other.path === lake.path ? lake : other));
    };

    const found = catalog.named(target);
    const [entry] = found;
    const source = workspace.relative(absoluteLocation(target, from));
    if (entry?.name !== target && [...lakes, ...state.lakes].some(({ path }) => path === source))
      return dropLake(source);
    if (!entry || found.length > 1) throw new InputError(unknownAsset(target, found, catalog.names));

    const { origin, name } = entry;
    if (origin.kind === 'package') {
      editConfig(workspace, (document) => appendTo(document, 'ignore', name));
      return { ...state, entries: without((other) => other === entry, `${name} is now under ignore`) };
    }
    const siblings = state.entries.filter((other) => other !== entry && other.origin.source === origin.source);
    if (origin.path === '' && siblings.length === 0) {
      const dropped = dropLake(origin.source);
      // The lake around it would find it again.
      const place = workspace.absolute(origin.source);
      const [outer] = lakes
        .filter(({ path }) => path !== origin.source && isWithin(place, workspace.absolute(path)))
        .sort((a, b) => workspace.absolute(b.path).length - workspace.absolute(a.path).length);
      if (!outer) return dropped;
      report = { ...report, setting: `it is now under the exclude patterns of ${outer.path}` };
      return { ...dropped, lakes: excluding(dropped.lakes, outer, [below(place, workspace.absolute(outer.path))]) };
    }
    // A folder's pattern would also match the tables below it, so such a table is excluded by its own top-level files and folders.
    const prefix = origin.path && `${origin.path}/`;
    const paths =
      !isCatalogUrl(origin.source) && siblings.some((other) => other.origin.path.startsWith(prefix))
        ? (await topLevelNames(catalog.surveyOf(entry))).map((top) => prefix + top)
        : [origin.path];
    const old = lakes.find(({ path }) => path === origin.source) ?? { path: origin.source };
    return {
      lakes: excluding(state.lakes, old, paths),
      entries: without((other) => other === entry, `it is now under the exclude patterns of ${old.path}`),
    };
  });
  return report;
}

/** Ends the watch on the places that an asset was rewritten from. They stay excluded from scans. Gives their paths. */
export async function forgetOldLocations(workspace: Workspace, asset: string): Promise<ForgetReport> {
  let report: ForgetReport = { forgotten: [], setting: '' };
  await updateState(workspace, (state) => {
    const { name, origin } = new Catalog(workspace, state).require(asset);
    const isOwn = ({ path }: Lake): boolean => origin.kind === 'lake' && path === origin.source;
    const { lakes } = readConfig(workspace);
    const paths = [...lakes, ...state.lakes]
      .filter(isOwn)
      .flatMap(({ replaces = [] }) => replaces.map(({ path }) => path));
    if (paths.length === 0) throw new InputError(`${name} has no old location that is watched. Nothing was changed.`);
    const index = lakes.findIndex(isOwn);
    if (lakes[index]?.replaces) editConfig(workspace, (document) => document.deleteIn(['lakes', index, 'replaces']));
    report = { forgotten: [...new Set(paths)], setting: `${origin.source} no longer has "replaces"` };
    return { ...state, lakes: state.lakes.map((lake) => (isOwn(lake) ? { ...lake, replaces: undefined } : lake)) };
  });
  return report;
}
