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

export const release = command(
  'release',
  "Publish the products' packages to a registry, if their versions fit their changes",
  [
    'release --check',
    'release --check --against orders-1.4.0.tgz --catalog https://catalog.example.org',
    'release --registry https://npm.example.org',
  ],
)
  .addOption(new Option('--check', 'only check the versions, with their pending changesets').conflicts('registry'))
  .option('--against <folder or tarball>', 'with --check, the release to compare with; by default the recorded one')
  .option('--write', 'with --check, write the changesets that are missing or too small')
  .option('--catalog <folder or url>', "the platform's catalog, which knows the consumers")
  .option('--registry <url>', "by default the package's own, that of cadastre.yaml, or npm's")
  .option('--public', 'allow the public npm registry')
  .addOption(
    new Option('--guard', 'in prepublishOnly: check the registry and the version of a plain "npm publish"').conflicts([
      'registry',
      'against',
      'write',
    ]),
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
