import { count, grouped } from '@cadastre/core/text';
import type { Block } from '@cadastre/output/document';
import type { SyncReport } from '@cadastre/trino/sync';
import { titled } from '../change-report.ts';
import { command, group } from '../command.ts';
import { type Common, report, setExit } from '../io.ts';

function blocksOf({ schema, dryRun, tables, dropped, refused, unchecked }: SyncReport): Block[] {
  const changed = tables.filter(({ action }) => action !== 'unchanged');
  const rows = [
    ...changed.map(({ asset, table, action }) => [table, asset, action]),
    ...dropped.map((table) => [table, '', 'dropped']),
  ];
  const reasons = (items: SyncReport['refused']): string[] => items.map(({ asset, reason }) => `${asset}: ${reason}`);
  return [
    rows.length ? { head: ['Table', 'Asset', dryRun ? 'Would be' : 'Was'], rows } : '',
    ...titled('Hive cannot express', reasons(refused)),
    ...titled('Not reached', reasons(unchecked)),
    `${count(tables.length, 'table')} in ${schema}, of which ${grouped(tables.length - changed.length)} needed no change.` +
      (dryRun ? ' Nothing was changed.' : ''),
  ];
}

const sync = command('sync', 'Register the assets on Trino as external Hive tables, and the unions as views', [
  'engine sync',
  'engine sync --dry-run',
])
  .option('--dry-run', 'show what would change, and change nothing')
  .runs(async (cadastre, options: Common & { dryRun?: boolean }) => {
    const result = await cadastre.engine.sync(options);
    report(options, result, () => blocksOf(result));
    setExit({ findings: result.refused.length > 0, unreachable: result.unchecked.length > 0 });
  });

export const engine = group('engine', "Keep a Trino cluster's tables up to date with the catalog", [sync]);
