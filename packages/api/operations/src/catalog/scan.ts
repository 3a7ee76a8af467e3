import { drift } from '@cadastre/catalog/drift/drift';
import { type ForgetReport, forget as forgetIn, forgetOldLocations } from '@cadastre/catalog/scan/forget';
import { type ScanOptions, type ScanReport, scan as scanLake } from '@cadastre/catalog/scan/scan';
import { isLocal } from '@cadastre/storage/schemes';
import { refuseReadOnly, whyReadOnly } from '@cadastre/system/read-only';
import { assetJson } from '@cadastre/views/asset-json';
import { Workspace } from '@cadastre/workspace/workspace';
import type { Context } from '../context.ts';
import { reportPolicy } from '../privacy.ts';
import { renewMetadata } from './derived.ts';
import type { Asset } from './list.ts';

export type { ScanOptions };

export interface Scanned extends Omit<ScanReport, 'assets'> {
  readonly assets: readonly Asset[];
}

export async function scan(context: Context, path: string, options: ScanOptions = {}): Promise<Scanned> {
  const found = context.findWorkspace();
  // The scan itself writes a new workspace's settings, so that a failed one leaves nothing behind.
  const workspace = found ?? new Workspace(context.folder);
  refuseReadOnly(whyReadOnly(workspace.statePath()));
  // A URL with credentials in it is refused before it is shown.
  context.step(`Scanning ${isLocal(path) ? path : workspace.absolute(path)}`);
  const allow = options.allow?.map((place) => place.trim() && context.path(place));
  const report = await scanLake(workspace, context.path(path), { ...options, allow });
  if (!found) context.step(`Started a workspace: ${workspace.configFile}`);
  await renewMetadata(context);
  const policy = await reportPolicy(context);
  return {
    ...policy.change(report),
    assets: report.assets.map((entry) => assetJson(policy.asset(entry).entry(entry))),
  };
}

export interface ForgetOptions {
  /** Keep the asset, and only stop watching the places that it was rewritten from. */
  readonly oldLocations?: boolean;
}

async function stopWatching(context: Context, asset: string): Promise<ForgetReport> {
  const report = await forgetOldLocations(context.workspaceToChange(), asset);
  // The last comparison may have found writes there, and no longer holds.
  const catalog = await context.catalog();
  await drift(catalog, { entries: catalog.named(asset), warn: context.warn });
  return report;
}

export async function forget(context: Context, target: string, options: ForgetOptions = {}): Promise<ForgetReport> {
  const report = options.oldLocations
    ? await stopWatching(context, target)
    : await forgetIn(context.workspaceToChange(), target, context.folder);
  await renewMetadata(context);
  return report;
}
