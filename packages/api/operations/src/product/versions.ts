import { build as aggregate } from '@cadastre/catalog/scan/update';
import { at, sum } from '@cadastre/core/collections';
import { InputError } from '@cadastre/core/errors';
import { type Collected, collectGarbage, DEFAULT_KEEP } from '@cadastre/product/versions/gc';
import { ownedProducts } from '@cadastre/product/versions/owned';
import { type RolledBack, rollBack } from '@cadastre/product/versions/rollback';
import {
  type Withdrawn,
  type WithdrawOptions,
  withdraw as withdrawVersions,
} from '@cadastre/product/versions/withdraw';
import { inSteps } from '@cadastre/system/progress';
import { renewMetadata } from '../catalog/derived.ts';
import type { Context } from '../context.ts';
import { reportPolicy } from '../privacy.ts';

export type { RolledBack, Withdrawn, WithdrawOptions };

export interface RollbackOptions {
  /** A version's number. By default, the one that the current version was made from. */
  readonly to?: number;
}

export interface GcOptions {
  /** How many versions of each product stay, the current one among them. Released ones stay too. */
  readonly keep?: number;
  readonly apply?: boolean;
}

export interface GcReport {
  readonly applied: boolean;
  readonly files: number;
  readonly bytes: number;
  readonly products: readonly Collected[];
}

export async function rollback(context: Context, asset: string, { to }: RollbackOptions = {}): Promise<RolledBack> {
  const workspace = context.findWorkspace();
  const result = await rollBack(at(ownedProducts(workspace, context.folder, [asset]), 0), to);
  if (workspace && (await context.catalog()).named(result.asset).length > 0) {
    await aggregate(workspace);
    await renewMetadata(context);
  }
  return result;
}

export async function gc(context: Context, assets: readonly string[] = [], options: GcOptions = {}): Promise<GcReport> {
  const { keep = DEFAULT_KEEP, apply = false } = options;
  if (!Number.isInteger(keep) || keep < 1) throw new InputError('"keep" has to be a whole number, and at least 1.');
  const workspace = context.findWorkspace();
  const policy = workspace && (await reportPolicy(context));
  const owned = ownedProducts(workspace, context.folder, assets);
  if (owned.length === 0)
    context.warn('No product with a history is published from here. Run "cadastre publish" first.');
  const products: Collected[] = [];
  for await (const product of inSteps(owned, ({ manifest }) => `Collecting garbage of ${manifest.name}`)) {
    const collected = await collectGarbage(product, keep, apply);
    const privacy = policy?.named(collected.asset);
    products.push({ ...collected, files: collected.files.map((path) => privacy?.text(path) ?? path) });
  }
  return {
    applied: apply,
    files: sum(products, ({ files }) => files.length),
    bytes: sum(products, ({ bytes }) => bytes),
    products,
  };
}

export async function withdraw(
  context: Context,
  asset: string,
  versions: readonly string[],
  options: WithdrawOptions = {},
): Promise<Withdrawn> {
  if (versions.length === 0) throw new InputError('Say which versions to withdraw.');
  return withdrawVersions(at(ownedProducts(context.findWorkspace(), context.folder, [asset]), 0), versions, options);
}
