import type { Handover } from '@cadastre/catalog/repartition/handover';
import type { Repartition } from '@cadastre/catalog/repartition/repartition';
import { count, few, shellWord } from '@cadastre/core/text';
import type { Block } from '@cadastre/output/document';
import { shortPath } from '@cadastre/system/paths';

/** What to do for an asset that Cadastre does not rewrite. */
export function handoverBlocks(asset: string, { product, engine }: Handover): Block[] {
  if (engine) {
    const items = engine.statements.map((statement) => `  ${statement};`);
    return [`${asset} is its own engine's to rewrite, so nothing was changed. In ${engine.title}, run:`, { items }];
  }
  if (!product) return [];
  const publish = `cadastre publish ${shellWord(shortPath(product.folder))}`;
  return [
    `${asset} is a published product, so nothing is rewritten here. In its defineProduct, make these its key, order and sizes:`,
    { items: product.line.split('\n').map((line) => `  ${line}`) },
    `Then run "${publish}", with --rewrite if it keeps earlier rows, and "cadastre build".`,
  ];
}

export function rewriteBlocks({ asset, product, verified, oldFiles = [], to }: Repartition): Block[] {
  if (product) return handoverBlocks(asset, { product });
  if (!verified) return ['Nothing was changed. Add --apply to write the new layout and switch the catalog to it.'];
  const items = [
    `Both layouts hold ${count(verified.rows, 'row')} with the checksum ${verified.checksum}.`,
    `${asset} is now read from ${shortPath(to.location ?? '')}. Whatever writes to it has to write there from now on.`,
    `The old files are out of the catalog, and stay until you remove them: ${few(oldFiles.map((path) => shortPath(path)))}`,
    '"cadastre drift" reports anything that is written there.',
  ];
  return [{ items }];
}
