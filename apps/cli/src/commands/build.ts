import { count } from '@cadastre/core/text';
import type { BuildOptions } from '@cadastre/operations/catalog/build';
import { changeLines, exitFor, troubleBlocks } from '../change-report.ts';
import { command } from '../command.ts';
import { type Common, report } from '../io.ts';

export const build = command('build', 'Build the catalog from published products and entity files', [
  'build',
  'build --metadata-to postgres://bi@localhost/analytics',
])
  .option(
    '--metadata-to <url>',
    'also write the _metadata tables to this PostgreSQL database; the password may be in PGPASSWORD',
  )
  .runs(async (cadastre, options: Common & BuildOptions) => {
    const result = await cadastre.build(options);
    const { assets, files, metadata } = result;
    report(options, result, () => [
      {
        items: [
          ...changeLines(result),
          `The catalog has ${count(assets, 'asset')} in ${count(files, 'file')}.`,
          `_metadata has ${count(metadata.entities, 'contract')}${metadata.database ? `, and is in ${metadata.database} too` : ''}.`,
        ],
      },
      ...troubleBlocks(result),
    ]);
    exitFor(result);
  });
