import type { DriftReport } from '@cadastre/catalog/drift/drift';
import { count, few, grouped } from '@cadastre/core/text';
import type { Block } from '@cadastre/output/document';
import { titled } from '../change-report.ts';
import { command } from '../command.ts';
import { type Common, openCatalog, report, setExit } from '../io.ts';
import { driftFromServer } from '../remote-catalog.ts';
import { renewMetadata } from '../renew-metadata.ts';
import { type ServerOption, withServerOption } from '../server-access.ts';

function blocksOf({ entries, stale, unchecked }: DriftReport): Block[] {
  const rows = stale.flatMap(({ asset, degree, differences }) =>
    differences.map(({ what, entry, storage }, i) => [i ? '' : asset, i ? '' : degree, what, entry, storage]),
  );
  const files = stale.flatMap(({ asset, files }) =>
    Object.entries(files).flatMap(([verb, paths]) => (paths.length ? `${asset}: ${verb} ${few(paths, 2)}` : [])),
  );
  const fresh = entries - stale.length - unchecked.length;
  return [
    rows.length ? { head: ['Stale entry', 'Degree', 'What', 'Entry says', 'Storage has'], rows } : '',
    ...titled('Files', files),
    ...titled(
      'Unchecked',
      unchecked.map(({ asset, reason }) => `${asset}: ${reason}`),
    ),
    `${count(entries, 'entry', 'entries')}: ${grouped(fresh)} true, ${grouped(stale.length)} stale, ${grouped(unchecked.length)} unchecked.` +
      (stale.length ? ' Run "cadastre refresh" to take what storage has.' : ''),
  ];
}

async function driftHere(names: readonly string[]): Promise<DriftReport> {
  const [catalog, { drift }] = await Promise.all([openCatalog(), import('@cadastre/catalog/drift/drift')]);
  const entries = names.length ? [...new Set(names.map((name) => catalog.require(name)))] : undefined;
  const result = await drift(catalog, { entries });
  await renewMetadata(catalog);
  return result;
}

export const drift = command('drift', 'Compare the entries with storage', ['drift', 'drift orders --json'])
  .argument('[assets...]', 'by default, all')
  .action(async (names: string[], options: Common & ServerOption) => {
    const result = await (options.server ? driftFromServer(options.server, names) : driftHere(names));
    report(options, result, () => blocksOf(result));
    setExit({ findings: result.stale.length > 0, unreachable: result.unchecked.length > 0 });
  });

withServerOption(drift);
