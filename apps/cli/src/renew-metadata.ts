import { existsSync } from 'node:fs';
import type { Catalog } from '@cadastre/catalog/catalog';
import { CadastreError } from '@cadastre/core/errors';
import { warn } from './io.ts';

/** Writes the `_metadata` file again, if the workspace has one. The command's own work is done, so a failure only warns. */
export async function renewMetadata(catalog: Catalog): Promise<void> {
  const { metadataFile } = await import('@cadastre/catalog/state/metadata-file');
  if (!existsSync(metadataFile(catalog.workspace))) return;
  await (await import('@cadastre/quality/metadata')).buildMetadata(catalog).catch((error) => {
    if (!(error instanceof CadastreError)) throw error;
    warn(`_metadata is left as it was: ${error.message}`);
  });
}
