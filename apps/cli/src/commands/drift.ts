import type { DriftReport } from '@cadastre/catalog/drift/drift';
import { driftSummary } from '@cadastre/catalog/drift/summary';
import { few } from '@cadastre/core/text';
import type { Block } from '@cadastre/output/document';
import { titled } from '../change-report.ts';
import { command } from '../command.ts';
import { type Common, report, setExit } from '../io.ts';

function blocksOf(result: DriftReport): Block[] {
  const { stale, unchecked, behind, partial = [] } = result;
  const rows = stale.flatMap(({ asset, degree, differences }) =>
    differences.map(({ what, entry, storage }, i) => [i ? '' : asset, i ? '' : degree, what, entry, storage]),
  );
  const files = stale.flatMap(({ asset, files }) =>
    Object.entries(files).flatMap(([verb, paths]) => (paths.length ? `${asset}: ${verb} ${few(paths, 2)}` : [])),
  );
  const [unreadable = [], unreachable = []] = [true, undefined].map((kind) =>
    unchecked.filter(({ refused }) => refused === kind).map(({ asset, reason }) => `${asset}: ${reason}`),
  );
  const isMendable = stale.some(({ differences }) => differences.some(({ degree }) => degree !== 'diverged'));
  return [
    rows.length ? { head: ['Stale entry', 'Degree', 'What', 'Entry says', 'Storage has'], rows } : '',
    ...titled('Files', files),
    ...stale.flatMap(({ asset, advice }) => (advice ? `${asset}: ${advice}` : [])),
    ...titled(
      'Behind their inputs; run "cadastre publish --all"',
      behind.map(({ asset, input }) => `${asset}: ${input} has changed since it was made`),
    ),
    ...titled('Cannot be read', unreadable),
    ...titled('Unchecked', unreachable),
    ...titled(
      'Read only in part',
      partial.map(({ asset, reason }) => (reason.startsWith(asset) ? reason : `${asset}: ${reason}`)),
    ),
    driftSummary(result) + (isMendable ? ' Run "cadastre refresh" to take what storage has.' : ''),
  ];
}

export const drift = command('drift', 'Find catalog entries that no longer match storage', [
  'drift',
  'drift orders --json',
])
  .argument('[assets...]', 'the assets to compare with storage; by default all')
  .withServerOption()
  .runs(async (cadastre, names: string[], options: Common) => {
    const result = await cadastre.drift(names);
    report(options, result, () => blocksOf(result));
    const { stale, unchecked, behind, partial = [] } = result;
    setExit({
      findings: stale.length + unchecked.length + behind.length + partial.length > 0,
      unreachable: unchecked.some(({ refused }) => !refused),
    });
  });
