import { sum } from '@cadastre/core/collections';
import { count } from '@cadastre/core/text';
import { changeLines, exitFor, troubleBlocks } from '../change-report.ts';
import { command } from '../command.ts';
import { type Common, openCatalog, report, warn, withProgress } from '../io.ts';

export const build = command('build', 'Aggregate the published manifests into the catalog', ['build']).action(
  async (options: Common) => {
    const [{ build }, { drift }, { Workspace }] = await Promise.all([
      import('@cadastre/catalog/update'),
      import('@cadastre/catalog/drift'),
      import('@cadastre/catalog/workspace'),
    ]);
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

    const [files, rows] = [sum(entries, (entry) => entry.files), sum(entries, (entry) => entry.rows)];
    report(options, { ...result, files, rows }, () => [
      {
        items: [
          ...changeLines(result),
          `The catalog has ${count(entries.length, 'asset')} in ${count(files, 'file')}.`,
        ],
      },
      ...troubleBlocks(result),
    ]);
    exitFor(result);
  },
);
