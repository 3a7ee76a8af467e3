import { count, grouped } from '@cadastre/core/text';
import { command } from '../command.ts';
import { type Common, openCatalog, report } from '../io.ts';

export const acceptDrop = command('accept-drop', 'Accept the drop in rows that the last check failed on', [
  'accept-drop orders --reason "test orders were removed"',
])
  .argument('<entity>')
  .option('--reason <text>', 'kept in the history')
  .action(async (name: string, options: Common & { reason?: string }) => {
    const [catalog, { acceptDrop }] = await Promise.all([openCatalog(), import('@cadastre/quality/check')]);
    const drop = await acceptDrop(catalog, name, options.reason);
    report(options, drop, () => [
      `${drop.entity} is now held to ${count(drop.to, 'row')}, down from ${grouped(drop.from)}.`,
    ]);
  });
