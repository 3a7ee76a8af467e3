import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { looseJson } from '@cadastre/catalog/products/loose-json';
import { compareReleases, isPrerelease, majorOf } from '@cadastre/contract/semver';
import { InputError } from '@cadastre/core/errors';
import { stampRelease } from '@cadastre/product/versions/stamp';
import { applyChangesets, changesetsIn, preMode } from './changesets.ts';
import { type NpmPackage, npmPackageAt } from './npm-package.ts';
import { run, step } from './programs.ts';
import { recordRelease } from './record.ts';
import { npmRoot, type Registry } from './registry.ts';

/** A package that has passed the gate, or that is no data product and has none to pass. */
export interface Shipment {
  readonly own: NpmPackage;
  readonly isProduct: boolean;
  readonly registry: Registry;
  /** Those that the registry has. */
  readonly versions: readonly string[];
}

export interface Shipped {
  readonly released: readonly { readonly package: string; readonly version: string; readonly registry: string }[];
  /** The changes were committed and tagged, which needs a git repository with no uncommitted work. */
  readonly committed: boolean;
}

function changesetsTool(root: string): string | undefined {
  try {
    return createRequire(join(root, 'package.json')).resolve('@changesets/cli/bin.js');
  } catch {
    return undefined;
  }
}

function applyVersions(root: string, packages: readonly NpmPackage[]): void {
  const [changesets, mode, tool] = [changesetsIn(root), preMode(root), changesetsTool(root)];
  if (changesets.every(({ isUsed }) => isUsed) && mode !== 'exit') return;
  if (tool) step(root, process.execPath, tool, 'version');
  else if (mode)
    throw new InputError('A prerelease needs the Changesets tool. Run "npm install --save-dev @changesets/cli".');
  else applyChangesets(changesets, packages);
}

/** `latest` stays with the highest release. */
function tagFor(version: string, others: readonly string[]): string {
  if (isPrerelease(version)) return /-([a-z][\w-]*)/i.exec(version)?.[1] ?? 'next';
  return others.some((other) => !isPrerelease(other) && compareReleases(other, version) > 0)
    ? `major-${majorOf(version)}`
    : 'latest';
}

/**
 * Applies the changesets, records and commits the release, and publishes each version that its registry lacks. Each step
 * can be taken again. `regate` is asked once the versions are final, since the Changesets tool has rules of its own.
 */
export async function ship(
  shipments: readonly Shipment[],
  root: string | undefined,
  regate: () => Promise<void>,
): Promise<Shipped> {
  const top = root ?? npmRoot(shipments[0]?.own.folder ?? '.');
  const changes = (): string | undefined => {
    const { ok, stdout } = run(top, 'git', ['status', '--porcelain']);
    return ok ? stdout : undefined;
  };
  const committed = changes() === '';
  if (root !== undefined)
    applyVersions(
      root,
      shipments.map(({ own }) => own),
    );
  if ((looseJson(join(top, 'package.json')).scripts as { version?: string } | undefined)?.version)
    step(top, 'npm', 'run', '--silent', 'version');
  await regate();
  const due = shipments
    .map((one) => ({ ...one, own: npmPackageAt(one.own.folder) }))
    .filter(({ own, versions }) => !versions.includes(own.version));
  if (
    existsSync(join(top, 'package-lock.json')) &&
    shipments.some(({ own }) => npmPackageAt(own.folder).version !== own.version)
  )
    step(top, 'npm', 'install', '--package-lock-only', '--ignore-scripts', '--no-audit', '--no-fund');
  for (const { own } of due.filter(({ isProduct }) => isProduct)) {
    await stampRelease(own.folder);
    recordRelease(own);
  }
  if (committed && changes() !== '') {
    step(top, 'git', 'add', '--all');
    step(top, 'git', 'commit', '--quiet', '--message', 'Release');
  }
  const { access } = looseJson(join(top, '.changeset/config.json'));
  for (const { own, registry, versions } of due) {
    const tag = `${own.name}@${own.version}`;
    step(
      own.folder,
      'npm',
      'publish',
      ...registry.flags,
      `--tag=${tagFor(own.version, versions)}`,
      ...(access === 'public' ? ['--access=public'] : []),
    );
    if (committed && run(top, 'git', ['tag', '--list', tag]).stdout === '')
      step(top, 'git', 'tag', '--annotate', '--message', tag, tag);
  }
  return {
    released: due.map(({ own, registry }) => ({ package: own.name, version: own.version, registry: registry.shown })),
    committed,
  };
}
