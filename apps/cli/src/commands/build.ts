import { sum } from '@cadastre/core/collections';
import { count } from '@cadastre/core/text';
import { changeLines, exitFor, troubleBlocks } from '../change-report.ts';
import { command } from '../command.ts';
import { type Common, openCatalog, report, warn, withProgress } from '../io.ts';

export const build = command('build', 'Aggregate manifests and entity files into the catalog and _metadata', [
  'build',
  'build --metadata-to postgres://bi@localhost/analytics',
])
  .option('--metadata-to <url>', 'also write _metadata to PostgreSQL; the password may be in PGPASSWORD')
  .action(async (options: Common & { metadataTo?: string }) => {
    const [{ build }, { drift }, { Workspace }, { buildMetadata, refuseBadInput }, { diagnosticText }] =
      await Promise.all([
        import('@cadastre/catalog/scan/update'),
        import('@cadastre/catalog/drift/drift'),
        import('@cadastre/workspace/workspace'),
        import('@cadastre/quality/metadata'),
        import('@cadastre/catalog/contracts/entity-files'),
      ]);
    const target = { postgres: options.metadataTo };
    await refuseBadInput(await openCatalog(), target);
    const result = await withProgress((onProgress) => build(Workspace.require(), { onProgress }));
    const catalog = await openCatalog();
    const { entries } = catalog;
    // A manifest is what its package says. Whether the files agree is seen here, and not left for a later query.
    const { stale, unchecked } = await drift(catalog, {
      entries: entries.filter(({ origin }) => origin.kind === 'package'),
    });
    for (const { asset, degree } of stale)
      warn(`The files of ${asset} differ from its manifest (${degree}). Publish it again.`);
    for (const { asset, reason } of unchecked) warn(`The files of ${asset} could not be checked: ${reason}.`);
    if (entries.length === 0)
      warn('No manifest was found. Run "cadastre publish", and check "packages" in cadastre.yaml.');

    const metadata = await buildMetadata(catalog, target);
    for (const problem of metadata.dangling) warn(diagnosticText(problem));

    const [files, rows] = [sum(entries, (entry) => entry.files), sum(entries, (entry) => entry.rows)];
    report(options, { ...result, files, rows, metadata }, () => [
      {
        items: [
          ...changeLines(result),
          `The catalog has ${count(entries.length, 'asset')} in ${count(files, 'file')}.`,
          `_metadata has ${count(metadata.entities, 'contract')}${metadata.database ? `, and is in ${metadata.database} too` : ''}.`,
        ],
      },
      ...troubleBlocks(result),
    ]);
    exitFor(result);
  });
