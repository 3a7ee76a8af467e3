import type { Reached } from '@cadastre/catalog/lineage/reach';
import { InputError } from '@cadastre/core/errors';
import { changesetRoot, changesetsIn, writeChangeset } from '@cadastre/release/changesets';
import { type Baseline, baselineOf, type Verdict, verdictOn } from '@cadastre/release/gate';
import { type NpmPackage, npmPackageAt, productPackages } from '@cadastre/release/npm-package';
import { RELEASING } from '@cadastre/release/programs';
import { npmRoot, Registry, type RegistryChoice } from '@cadastre/release/registry';
import { type Shipment, type Shipped, ship } from '@cadastre/release/ship';
import { sideAt } from '@cadastre/release/versions';
import { shortPath } from '@cadastre/system/paths';
import { readConfig } from '@cadastre/workspace/config';
import type { Context } from '../context.ts';
import { brokenBy, type PlatformOption } from './consumers.ts';

export interface ReleaseCheckOptions extends PlatformOption {
  /** A package's folder or tarball to compare with, in place of the last release that is recorded. */
  readonly against?: string;
  /** Write a changeset for each package that is refused. */
  readonly write?: boolean;
  /** For `prepublishOnly`: check the registry that npm is about to use, and the version as it is, against that registry's last. */
  readonly guard?: boolean;
  /** With `guard`, allows the public registry. */
  readonly public?: boolean;
}

export interface ReleaseOptions extends PlatformOption, RegistryChoice {}

export interface PackageVerdict extends Verdict {
  /** What the major changes break. */
  readonly downstream: readonly Reached[];
}

export interface ReleaseCheck {
  readonly ok: boolean;
  readonly packages: readonly PackageVerdict[];
  /** The changesets that were written. */
  readonly written: readonly string[];
}

export interface Release extends Omit<ReleaseCheck, 'written'>, Shipped {}

async function judged(
  context: Context,
  own: NpmPackage,
  baseline: Baseline,
  options: ReleaseCheckOptions,
): Promise<PackageVerdict> {
  const verdict = await verdictOn(own, baseline, options.guard ? [] : changesetsIn(changesetRoot(own.folder)));
  return {
    ...verdict,
    downstream: await brokenBy(
      context,
      context.findWorkspace(),
      verdict.changes,
      verdict.released ?? undefined,
      options,
    ),
  };
}

export async function checkRelease(context: Context, options: ReleaseCheckOptions = {}): Promise<ReleaseCheck> {
  const { against, guard, write } = options;
  // The release that runs this npm has been through the gate.
  if (guard && process.env[RELEASING]) return { ok: true, packages: [], written: [] };
  const workspace = context.findWorkspace();
  const all = guard ? [npmPackageAt(context.folder)] : productPackages(workspace, context.folder);
  const release = against === undefined ? undefined : sideAt(shortPath(context.path(against)));
  const chosen = release && all.length > 1 ? all.filter(({ name }) => name === release.package?.name) : all;
  if (chosen.length === 0)
    throw new InputError(
      `${against} is none of this workspace's packages. Run the command in the folder of the one to compare.`,
    );
  const packages: PackageVerdict[] = [];
  for (const own of chosen) {
    const registry = guard
      ? Registry.ofRunningPublish(own, options, workspace && readConfig(workspace).release.registry)
      : undefined;
    packages.push(await judged(context, own, release ? { release } : baselineOf(own, registry), options));
  }
  const refused = packages.filter(({ ok }) => !ok);
  const written = (write ? refused : []).map(({ folder, package: name, bump, changes }) => {
    const summary = changes.map(({ asset, message }) => `${asset}: ${message}.`).join('\n') || 'A new release.';
    return writeChangeset(changesetRoot(folder) ?? npmRoot(folder), name, bump === 'none' ? 'patch' : bump, summary);
  });
  if (written.length > 0) return { ...(await checkRelease(context, { ...options, write: false })), written };
  return { ok: refused.length === 0, packages, written };
}

/** Releases what the packages have published. If the gate refuses one, nothing is changed, and `ok` is false. */
export async function release(context: Context, options: ReleaseOptions = {}): Promise<Release> {
  const workspace = context.findWorkspace();
  const settings = workspace && readConfig(workspace).release;
  const chosen = productPackages(workspace, context.folder);
  const root = changesetRoot(chosen[0]?.folder ?? context.folder);
  // Changesets are applied all at once, so every product that has one goes through the gate.
  const named = new Set(changesetsIn(root).flatMap(({ bumps }) => [...bumps.keys()]));
  const others = workspace
    ? productPackages(workspace, workspace.root).filter(
        ({ name }) => named.has(name) && !chosen.some((one) => one.name === name),
      )
    : [];
  const products = [...chosen, ...others].filter(({ isPrivate }) => !isPrivate);
  if (products.length === 0)
    throw new InputError(
      `${chosen[0]?.name} is private, so there is nothing to release. Take "private" out of its package.json.`,
    );
  const also =
    workspace?.root === context.folder
      ? (settings?.also ?? []).map((folder) => npmPackageAt(workspace.absolute(folder)))
      : [];
  // Every registry is settled before any is asked or sent anything.
  const shipments = [...also, ...products]
    .map((own) => ({ own, isProduct: products.includes(own), registry: Registry.of(own, options, settings?.registry) }))
    .map((one): Shipment => ({ ...one, versions: one.registry.versions() }));
  const gated = shipments
    .filter(({ isProduct }) => isProduct)
    .map(({ own, registry, versions }) => ({ own, baseline: baselineOf(own, registry, [...versions]) }));
  const packages: PackageVerdict[] = [];
  for (const { own, baseline } of gated) packages.push(await judged(context, own, baseline, options));
  if (packages.some(({ ok }) => !ok)) return { ok: false, packages, released: [], committed: false };
  const regate = async (): Promise<void> => {
    for (const { own, baseline } of gated) {
      const { reasons } = await verdictOn(
        npmPackageAt(own.folder),
        baseline,
        changesetsIn(root).filter(({ isUsed }) => isUsed),
      );
      const tooSmall = reasons.find((reason) => !reason.includes('loosening'));
      if (tooSmall)
        throw new InputError(
          `${own.name} ${tooSmall}, now that the changesets are applied. Check .changeset/config.json. Nothing was published.`,
        );
    }
  };
  return { ok: true, packages, ...(await ship(shipments, root, regate)) };
}
