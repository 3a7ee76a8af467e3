import { openCatalog } from '@cadastre/catalog/open';
import { PrivacyPolicy } from '@cadastre/catalog/privacy/policy';
import { tableNamed } from '@cadastre/catalog/unions';
import type { Manifest } from '@cadastre/contract/manifest';
import { distinct, memoized, sum } from '@cadastre/core/collections';
import { InputError } from '@cadastre/core/errors';
import { fold, sameName } from '@cadastre/core/text';
import { fileIndexOf } from '@cadastre/cost/file-index';
import { KnownTables } from '@cadastre/product/inputs';
import type { Publisher } from '@cadastre/product/job';
import type { Publication, Published } from '@cadastre/product/publish';
import { assetFolderOf, localManifest } from '@cadastre/product/versions/base';
import type { Workspace } from '@cadastre/workspace/workspace';
import { AUDIENCE, datasetsUnder } from './datasets.ts';
import { type Emitter, failureText, type Run } from './emitter.ts';
import { type Dataset, datasetAt, facet, type Identifier, schemaFacet } from './events.ts';

/** The datasets that the name of a product's input stands for: several for a union, and none for an outside system. */
type Inputs = (name: string) => Identifier[];

async function inputsIn(workspace: Workspace | undefined, folder: string, { assets }: Publication): Promise<Inputs> {
  const catalog = workspace && (await openCatalog(workspace));
  const policy = catalog && (await PrivacyPolicy.now(catalog, AUDIENCE));
  const [products, datasetOf] = [new KnownTables(workspace, folder), policy && datasetsUnder(policy)];
  return memoized((name) => {
    const product = assets.find(({ manifest }) => sameName(manifest.name, name))?.folder ?? products.folderOf(name);
    if (product !== undefined) return [datasetAt(product)];
    const targets = (catalog && tableNamed(catalog, name))?.entries.map((entry) => ({ entry })) ?? [
      policy?.contracts.target(name),
    ];
    return targets.flatMap((target) => datasetOf?.(target) ?? []).map(({ namespace, name }) => ({ namespace, name }));
  });
}

function columnLineageFacet({ columnLineage }: Manifest, inputs: Inputs): object | undefined {
  const fields = Object.entries(columnLineage?.sources ?? {}).map(([column, sources]) => {
    const inputFields = sources.flatMap(({ input, column: field, isIndirect }) =>
      inputs(input).map((dataset) => ({
        ...dataset,
        field,
        transformations: [{ type: isIndirect ? 'INDIRECT' : 'DIRECT' }],
      })),
    );
    return [column, { inputFields }];
  });
  return fields.length > 0 ? facet('ColumnLineageDatasetFacet', { fields: Object.fromEntries(fields) }) : undefined;
}

/** Of the files that this run stored. Which those are is not known if the package lacked the version before. */
async function statisticsFacet(
  { manifest, written }: Published,
  earlier: Manifest | undefined,
): Promise<object | undefined> {
  const known = new Set(earlier && (await fileIndexOf(earlier.survey).all()).map(({ path }) => path));
  const files = written === 0 ? [] : (await fileIndexOf(manifest.survey).all()).filter(({ path }) => !known.has(path));
  if (files.length !== written) return undefined;
  const [rowCount, size] = [sum(files, ({ rows }) => rows), sum(files, ({ bytes }) => bytes)];
  return facet('OutputStatisticsOutputDatasetFacet', { rowCount, size, fileCount: written });
}

async function outputOf(asset: Published, earlier: Manifest | undefined, inputs: Inputs): Promise<Dataset> {
  const { manifest, folder, version } = asset;
  const descriptions = new Map(manifest.contract.fields.map(({ name, description }) => [fold(name), description]));
  return {
    ...datasetAt(folder),
    facets: {
      schema: schemaFacet(manifest.survey.columns, (name) => descriptions.get(fold(name))),
      columnLineage: columnLineageFacet(manifest, inputs),
      version: facet('DatasetVersionDatasetFacet', { datasetVersion: String(version) }),
    },
    outputFacets: { outputStatistics: await statisticsFacet(asset, earlier) },
  };
}

/** What is to be done about a damaged manifest is for the publish to say. */
function earlierManifest(folder: string, name: string): Manifest | undefined {
  try {
    return localManifest(assetFolderOf(folder, name));
  } catch (error) {
    if (error instanceof InputError) return undefined;
    throw error;
  }
}

/** Publishes a package as a run for each product, so that none seems to be made from another's inputs. */
export async function reportPublish(
  emitter: Emitter,
  workspace: Workspace | undefined,
  work: (onStart: Publisher['onStart']) => Promise<Publication>,
): Promise<Publication> {
  const runs = new Map<string, { run: Run; earlier?: Manifest }>();
  let home = '';
  const publication = await work(async (folder, names) => {
    home = folder;
    for (const name of names) {
      const run = runs.get(name)?.run ?? (await emitter.start(`publish.${name}`));
      runs.set(name, { run, earlier: earlierManifest(folder, name) });
    }
  }).catch(async (error) => {
    for (const { run } of runs.values()) await run('FAIL', { error: failureText('publish', error) });
    throw error;
  });
  await emitter.finish(async () => {
    const inputs = await inputsIn(workspace, home, publication);
    for (const asset of publication.assets) {
      const { name, contract } = asset.manifest;
      const { run, earlier } = runs.get(name) ?? {};
      const outputs = [await outputOf(asset, earlier, inputs)];
      await run?.('COMPLETE', { inputs: distinct(contract.lineage.upstream.flatMap(inputs)), outputs });
    }
  });
  return publication;
}
