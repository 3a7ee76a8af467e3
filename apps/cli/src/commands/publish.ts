import { count } from '@cadastre/core/text';
import type { Engine } from '@cadastre/lake/query/engine';
import { keyText } from '../asset-report.ts';
import { command } from '../command.ts';
import { type Common, report, warn } from '../io.ts';

/** An input that is an asset of the workspace, as it is in storage now. */
async function inputRelation(target: string, engine: Engine, name: string): Promise<string | undefined> {
  const { Workspace } = await import('@cadastre/workspace/workspace');
  const workspace = Workspace.find(target) ?? Workspace.find();
  if (!workspace) return undefined;
  const [{ openCatalog }, { currentAsset }, { relationOf }] = await Promise.all([
    import('@cadastre/catalog/open'),
    import('@cadastre/catalog/drift/current'),
    import('@cadastre/lake/query/relation'),
  ]);
  const catalog = await openCatalog(workspace);
  if (catalog.named(name).length === 0) return undefined;
  return relationOf(engine, await currentAsset(catalog, catalog.require(name), engine));
}

export const publish = command('publish', "Check a product's rows, write them as Parquet and measure them", [
  'publish',
  'publish packages/orders',
])
  .argument('[dir]', 'the folder with product.ts or src/product.ts, or the file itself', '.')
  .action(async (target: string, options: Common) => {
    const [{ publishPackage }, { shortPath }] = await Promise.all([
      import('@cadastre/product/publish'),
      import('@cadastre/system/paths'),
    ]);
    const { assets, removed } = await publishPackage(
      target,
      (engine, name) => inputRelation(target, engine, name),
      await import('../index.ts'),
    );
    for (const { name, contract } of assets.map(({ manifest }) => manifest)) {
      for (const { name: column, not_carried = [] } of contract.fields) {
        for (const what of not_carried)
          warn(`${name}.${column}: ${what} is checked when publishing, but is no part of the contract.`);
      }
    }
    const published = assets.map(({ manifest: { name, fingerprint, survey }, folder, changed }) => {
      const { partitionKey, rows, files } = survey;
      return { name, partitionKey, files: files.length, rows, fingerprint, folder, changed };
    });
    report(options, { published, removed }, () => [
      {
        items: [
          ...published.map(
            ({ name, rows, files, partitionKey, folder, changed }) =>
              `${changed ? 'Published' : 'Unchanged'} ${name}: ${count(rows, 'row')} in ${count(files, 'file')}, ` +
              `key ${keyText(partitionKey)}, at ${shortPath(folder)}`,
          ),
          ...removed.map((name) => `Removed ${name}, which the package no longer defines`),
        ],
      },
    ]);
  });
