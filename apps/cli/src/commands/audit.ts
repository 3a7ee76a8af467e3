import { clipped } from '@cadastre/core/text';
import { jsonText } from '@cadastre/mql/json';
import { positiveNumber } from '../command.ts';
import { type RegistryOptions, registryCommand } from '../registry/options.ts';
import { reportExact, timeText } from '../registry/print.ts';
import { withRegistry } from '../registry-access.ts';

interface Options extends RegistryOptions {
  readonly user?: string;
  readonly limit: number;
}

export const audit = registryCommand('audit', 'List the latest writes to the registry', [
  'audit --user operator --limit 200',
])
  .option('--user <name>', "only this user's")
  .option('--limit <count>', 'how many; "export" has them all', positiveNumber, 50)
  .action(async (options: Options) => {
    const { items } = await withRegistry(options, (registry) =>
      registry.audit({ user: options.user, limit: options.limit }),
    );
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
