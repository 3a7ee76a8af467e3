import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { manifestsAt } from '@cadastre/catalog/scan/manifests';
import { InputError } from '@cadastre/core/errors';
import { readChangesets } from './changesets.ts';
import { passes, type Verdict, verdictLines, verdicts } from './gate.ts';
import { packageIn, productPackages, ROOT, recordRelease } from './products.ts';
import { ask, runMain, step } from './run.ts';

/** A product's data is in its tarball, and what reaches the public registry cannot be taken back. */
function refusePublicRegistry(): void {
  const own = ask('npm', 'config', 'get', 'registry') ?? '';
  const scoped = ask('npm', 'config', 'get', '@cadastre:registry') ?? '';
  if (![own, scoped].some((url) => /^https?:\/\/registry\.npmjs\.org/.test(url))) return;
  throw new InputError(
    'This would publish to the public npm registry. Set npm_config_registry to your own, or add --public.',
  );
}

/** A release that stopped after versioning has used up its changesets, and is known by the version in its record. */
function isUnderWay({ product, diff }: Verdict): boolean {
  return (
    diff !== undefined &&
    manifestsAt(product.released).some(({ manifest }) => manifest.package?.version !== product.version)
  );
}

async function version(): Promise<void> {
  if ((await readChangesets(ROOT)).length > 0) step('npx', 'changeset', 'version');
  // Changesets cannot version a root package, so the root follows the package that it is built from.
  step('npm', 'pkg', 'set', `version=${packageIn(join(ROOT, 'apps/cli')).version}`);
  step('npm', 'install', '--ignore-scripts', '--no-audit', '--no-fund');
  step('npm', 'run', '-s', 'build');
  for (const product of productPackages()) recordRelease(product);
}

function publish(withTags: boolean): void {
  step('npx', 'changeset', 'publish', ...(withTags ? [] : ['--no-git-tag']));
  const { name, version } = packageIn(ROOT);
  if (ask('npm', 'view', `${name}@${version}`, 'version')) return;
  step('npm', 'publish');
  if (withTags) step('git', 'tag', '-a', '-m', `${name}@${version}`, `${name}@${version}`);
}

await runMain(async () => {
  const { values } = parseArgs({ options: { public: { type: 'boolean' } } });
  if (!values.public) refusePublicRegistry();
  const refused = (await verdicts()).filter((verdict) => !passes(verdict) && !isUnderWay(verdict));
  if (refused.length > 0) {
    console.error(
      `${refused.flatMap(verdictLines).join('\n')}\n\nNothing was released. Run: npm run release:check -- --write`,
    );
    return 1;
  }
  const isClean = (): boolean => ask('git', 'status', '--porcelain') === '';
  const wasClean = isClean();
  await version();
  if (wasClean && !isClean()) {
    step('git', 'add', '--all');
    step('git', 'commit', '--quiet', '--message', 'Release');
  }
  publish(wasClean);
  console.log(
    wasClean
      ? 'Released. Now run: git push --follow-tags'
      : 'Released. There was uncommitted work, so nothing was committed or tagged.',
  );
  return 0;
});
