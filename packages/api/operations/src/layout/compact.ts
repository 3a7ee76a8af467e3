import * as catalog from '@cadastre/catalog/compact/compact';
import { InputError } from '@cadastre/core/errors';
import { type EngineSync, renewMetadata, syncEngineIfUsed } from '../catalog/derived.ts';
import type { Context } from '../context.ts';

export type CompactOptions = catalog.CompactOptions;

export type Compacted = catalog.Compaction & EngineSync;

export async function compact(
  context: Context,
  asset: string,
  { apply, fileMb }: CompactOptions = {},
): Promise<Compacted> {
  if (fileMb !== undefined && !(fileMb > 0)) throw new InputError('Give --file-mb a number above 0.');
  const workspace = apply ? context.workspaceToChange() : context.workspace();
  const report = await catalog.compact(workspace, asset, { apply, fileMb });
  if (report.applied) await renewMetadata(context);
  return { ...report, ...(report.applied ? await syncEngineIfUsed(context) : { engineErrors: [] }) };
}
