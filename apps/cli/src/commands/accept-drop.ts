import { count, grouped } from '@cadastre/core/text';
import { command } from '../command.ts';
import { type Common, report } from '../io.ts';

export const acceptDrop = command('accept-drop', 'Accept the drop in rows that the last check failed on', [
  'accept-drop orders --reason "test orders were removed"',
])
  .argument('<entity>')
  .option('--reason <text>', 'kept in the history')
  .runs(async (cadastre, name: string, options: Common & { reason?: string }) => {
    const drop = await cadastre.acceptDrop(name, options);
    report(options, drop, () => [
      `${drop.entity} is now held to ${count(drop.to, 'row')}, down from ${grouped(drop.from)}.`,
    ]);
  });
