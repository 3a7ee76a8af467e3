import { jsonText } from '@cadastre/core/json';
import { clipped } from '@cadastre/core/text';
import type { Common } from '../io.ts';
import { positiveNumber } from '../option-values.ts';
import { registryCommand } from '../registry/options.ts';
import { reportExact, timeText } from '../registry/print.ts';

interface Options extends Common {
  readonly user?: string;
  readonly limit: number;
}

export const audit = registryCommand('audit', 'List the latest writes to the registry', [
  'audit --user operator --limit 200',
])
  .option('--user <name>', "list only this user's writes")
  .option('--limit <count>', 'list at most this many writes; "cadastre export" has them all', positiveNumber, 50)
  .runs(async (cadastre, options: Options) => {
    const items = await cadastre.audit(options);
    const rows = items.map(({ timestamp, user, action, target, details }) => [
      timeText(timestamp),
      user ?? '(local)',
      action,
      target,
      clipped(jsonText(details), 60),
    ]);
    reportExact(options, items, () => [
      rows.length ? { head: ['Time', 'User', 'Action', 'Target', 'Details'], rows } : 'Nothing has been written.',
    ]);
  });
