import type { Reached } from '@cadastre/catalog/lineage/reach';
import { type Comparison, compareVersions, pairs } from '@cadastre/release/compare';
import { sideAt } from '@cadastre/release/versions';
import { shortPath } from '@cadastre/system/paths';
import { Workspace } from '@cadastre/workspace/workspace';
import type { Context } from '../context.ts';
import { brokenBy, type PlatformOption } from './consumers.ts';
import type { KeyEffect } from './key-effect.ts';

export interface DiffOptions extends PlatformOption {
  /** The scenario in which a new key is priced. By default, the workspace's own. */
  readonly scenario?: string;
}

export interface Diff extends Comparison {
  /** What the major changes break, in the workspace and on the platform. */
  readonly downstream: readonly Reached[];
  readonly keyEffects: readonly KeyEffect[];
  /** What was not compared, and why. */
  readonly notes: readonly string[];
}

/** Compares two entity files, ODCS documents, manifests or packages, and gives the bump that readers need. */
export async function diff(
  context: Context,
  oldPath: string,
  newPath: string,
  options: DiffOptions = {},
): Promise<Diff> {
  const workspace = context.findWorkspace() ?? Workspace.find(context.path(newPath));
  const scenario = context.path(options.scenario);
  const [before, after] = [sideAt(shortPath(context.path(oldPath))), sideAt(shortPath(context.path(newPath)))];
  const comparison = await compareVersions(before.versions, after.versions);
  const notes = new Set([...before.notCarried, ...after.notCarried].map((text) => `Not compared: ${text}`));
  const keyEffects: KeyEffect[] = [];
  for (const [{ name, manifest: old }, now] of pairs(before.versions, after.versions)) {
    if (now && Boolean(old) !== Boolean(now.manifest))
      notes.add('Only one side is a manifest, so keys and coverage are not compared.');
    if (
      !old ||
      !now?.manifest ||
      !comparison.changes.some(({ asset, kind }) => asset === name && kind === 'partition-key')
    )
      continue;
    const { keyEffect } = await import('./key-effect.ts');
    keyEffects.push(await keyEffect(old, now.manifest, workspace, scenario));
  }
  const downstream = await brokenBy(context, workspace, comparison.changes, before.package?.version, options);
  return { ...comparison, downstream, keyEffects, notes: [...notes] };
}
