import { InputError } from '@cadastre/core/errors';
import type { PackageVerdict, ReleaseCheckOptions, ReleaseOptions } from '@cadastre/operations/release/release';
import { shortPath } from '@cadastre/system/paths';
import { Option } from 'commander';
import { command } from '../command.ts';
import { type Common, note, report, setExit } from '../io.ts';
import { reachedText } from './diff.ts';

function linesOf({ package: name, ok, released, next, bump, reasons, changes, downstream }: PackageVerdict): string[] {
  const passed =
    released === null
      ? `first release, as ${next}`
      : bump === 'none'
        ? `no change since ${released}`
        : `needs ${bump}, and goes from ${released} to ${next}`;
  return [
    `${ok ? 'ok     ' : 'REFUSED'}  ${name}: ${ok ? passed : reasons.join('; ')}`,
    ...changes.map((change) => `           ${change.bump}  ${change.asset}: ${change.message}`),
    ...downstream.map((one) => `           reaches ${reachedText(one)}`),
  ];
}

const WRITE = 'Add a changeset that says so with "npx changeset", or have it written: cadastre release --check --write';

export const release = command('release', "Check the products' versions, and publish their packages to npm", [
  'release --check',
  'release --check --against orders-1.4.0.tgz --catalog https://catalog.example.org',
  'release --registry https://npm.example.org',
])
  .addOption(
    new Option(
      '--check',
      'only check that each version, with its pending changesets, is large enough for the changes',
    ).conflicts('registry'),
  )
  .option(
    '--against <folder or tarball>',
    'with --check, the release to compare with; by default the last recorded release',
  )
  .option('--write', 'with --check, write the changesets that are missing or too small')
  .option(
    '--catalog <folder or url>',
    'the workspace or server in which to look for the consumers that a change affects',
  )
  .option(
    '--registry <url>',
    "the npm registry to publish to; by default the package's own, the one in cadastre.yaml, or npm's setting",
  )
  .option('--public', 'allow publishing to the public npm registry')
  .addOption(
    new Option(
      '--guard',
      'check the registry and the version that a plain "npm publish" would use; this is for a prepublishOnly script',
    ).conflicts(['registry', 'against', 'write']),
  )
  .runs(async (cadastre, options: Common & ReleaseOptions & ReleaseCheckOptions & { check?: boolean }) => {
    if (options.check || options.guard) {
      const result = await cadastre.checkRelease(options);
      const written = result.written.map((file) => `Wrote ${shortPath(file)}`);
      const advice = options.guard ? 'Raise the version, or use "cadastre release".' : WRITE;
      report(options, result, () => [
        { items: [...written, ...result.packages.flatMap(linesOf)] },
        result.ok ? '' : advice,
      ]);
      return setExit({ findings: !result.ok });
    }
    if (options.against || options.write)
      throw new InputError(`--${options.write ? 'write' : 'against'} goes with --check. Add that.`);
    const result = await cadastre.release(options);
    const { ok, packages, released, committed } = result;
    if (!ok)
      note([...packages.filter((one) => !one.ok).flatMap(linesOf), '', `Nothing was released. ${WRITE}`].join('\n'));
    const ending = committed
      ? 'Now run: git push --follow-tags'
      : 'Nothing was committed or tagged, which needs a git repository with no other uncommitted work.';
    const shipped = released.map((one) => `Released ${one.package}@${one.version} to ${one.registry}`);
    report(options, result, () =>
      ok
        ? [
            { items: [...packages.flatMap(linesOf), ...shipped] },
            released.length ? ending : 'There is nothing to release.',
          ]
        : [],
    );
    setExit({ findings: !ok });
  });
