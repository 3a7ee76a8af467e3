import { openCatalog } from '@cadastre/catalog/open';
import { groupBy } from '@cadastre/core/collections';
import { CadastreError, InputError } from '@cadastre/core/errors';
import { fold } from '@cadastre/core/text';
import { shortPath } from '@cadastre/system/paths';
import { inSteps } from '@cadastre/system/progress';
import type { Workspace } from '@cadastre/workspace/workspace';
import { inputsFirst, type Outline } from '../order.ts';
import type { Publication } from '../publish.ts';
import { productFolders } from './discover.ts';
import type { PackageOutline } from './outline.ts';

export interface Failure {
  /** The package's folder. */
  readonly folder: string;
  /** Empty if its product file could not be run. */
  readonly assets: readonly string[];
  readonly error: string;
  readonly exitCode: 1 | 2 | 3;
}

export interface MeshPublisher {
  /** It must leave nothing in Node's cache of modules, or a file that imports an input would later get its old version. */
  outline(folders: readonly string[]): Promise<readonly PackageOutline[]>;
  publish(folder: string, only: readonly string[]): Promise<Publication>;
}

type Located = Outline & { readonly folder: string };

/** Whole packages where that is possible, and single products where two packages need each other. */
function stepsOf(products: readonly Located[]): (readonly [Located, ...Located[]])[] {
  const twice = [...groupBy(products, ({ name }) => fold(name)).values()].find(
    ([first, second]) => second && first.folder !== second.folder,
  );
  if (twice)
    throw new InputError(
      `${twice.map(({ folder }) => shortPath(folder)).join(' and ')} both define "${twice[0].name}". Rename one.`,
    );
  const ordered = inputsFirst(products);
  const packages = [...groupBy(ordered, ({ folder }) => folder).values()];
  const numberOf = new Map(packages.flatMap((own, i) => own.map(({ name }) => [fold(name), String(i)] as const)));
  const outlines = packages.map((own, i) => {
    const others = (key: 'inputs' | 'related'): string[] =>
      own
        .flatMap((one) => one[key].flatMap((name) => numberOf.get(fold(name)) ?? []))
        .filter((other) => other !== String(i));
    return { name: String(i), inputs: others('inputs'), related: others('related'), own };
  });
  try {
    return inputsFirst(outlines).map(({ own }) => own);
  } catch {
    return ordered.map((one) => [one]);
  }
}

/** Publishes every product of a workspace, inputs first. One that fails holds back only those that are made from it. */
export async function publishAll(
  workspace: Workspace,
  publisher: MeshPublisher,
): Promise<{ publications: Publication[]; failed: Failure[] }> {
  const [publications, failed] = [[] as Publication[], [] as Failure[]];
  const catalog = await openCatalog(workspace);
  const [products, done] = [[] as Located[], new Set<Located>()];
  let unread = productFolders(workspace);
  if (unread.length === 0)
    throw new InputError('No product.ts was found. Check "packages" in cadastre.yaml, or run "cadastre init product".');

  const run = async (step: readonly [Located, ...Located[]]): Promise<void> => {
    const [{ folder }] = step;
    const assets = step.map(({ name }) => name);
    for (const one of step) done.add(one);
    const isInput = (name: string): boolean => step.some(({ inputs }) => inputs.map(fold).includes(fold(name)));
    const lacking = failed.flatMap((failure) => failure.assets).find(isInput);
    try {
      if (lacking) throw new InputError(`It was left as it is, because its input ${lacking} was not published.`);
      publications.push(await publisher.publish(folder, assets));
    } catch (error) {
      if (!(error instanceof CadastreError)) throw error;
      failed.push({ folder, assets, error: error.message, exitCode: error.exitCode });
    }
  };

  // A file may import another package's reader, and so run only once that is published.
  for (let isLast = false; ; ) {
    const outlines = unread.length ? await publisher.outline(unread) : [];
    products.push(
      ...outlines.flatMap((one) =>
        'products' in one ? one.products.map((own) => ({ ...own, folder: one.folder })) : [],
      ),
    );
    const broken = outlines.filter((one) => 'error' in one);
    unread = broken.map(({ folder }) => folder);
    isLast ||= broken.length === 0;
    const isSettled = (name: string, step: readonly Located[]): boolean =>
      [...done, ...step].some((one) => fold(one.name) === fold(name)) ||
      catalog.named(name).some(({ origin }) => origin.kind === 'lake');
    const before = done.size;
    const pending = stepsOf(products).filter((some) => !some.every((one) => done.has(one)));
    for await (const step of inSteps(pending, ([{ folder }]) => `In ${shortPath(folder)}`))
      if (isLast || step.every(({ inputs }) => inputs.every((name) => isSettled(name, step)))) await run(step);
    if (isLast && (broken.length === 0 || done.size === before)) {
      failed.push(...broken.map(({ folder, error }): Failure => ({ folder, assets: [], error, exitCode: 2 })));
      return { publications, failed };
    }
    isLast ||= done.size === before;
  }
}
