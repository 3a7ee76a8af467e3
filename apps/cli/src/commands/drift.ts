import type { DriftReport } from '@cadastre/catalog/drift/drift';
import { count, few, grouped } from '@cadastre/core/text';
import type { Block } from '@cadastre/output/document';
import { titled } from '../change-report.ts';
import { command } from '../command.ts';
import { type Common, report, setExit } from '../io.ts';

function blocksOf({ entries, stale, unchecked, behind, partial = [] }: DriftReport): Block[] {
  const rows = stale.flatMap(({ asset, degree, differences }) =>
    differences.map(({ what, entry, storage }, i) => [i ? '' : asset, i ? '' : degree, what, entry, storage]),
  );
  const files = stale.flatMap(({ asset, files }) =>
    Object.entries(files).flatMap(([verb, paths]) => (paths.length ? `${asset}: ${verb} ${few(paths, 2)}` : [])),
  );
  const others = new Set([...stale, ...unchecked].map(({ asset }) => asset));
  const inPart = partial.filter(({ asset }) => !others.has(asset)).length;
  const fresh = entries - others.size - inPart;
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
    `${count(entries, 'entry', 'entries')}: ${grouped(fresh)} true, ${grouped(stale.length)} stale, ` +
      (inPart ? `${grouped(inPart)} read only in part, ` : '') +
      `${unreadable.length ? `${grouped(unreadable.length)} unreadable, ` : ''}${grouped(unreachable.length)} unchecked.` +
      (behind.length
        ? ` ${count(new Set(behind.map(({ asset }) => asset)).size, 'product is', 'products are')} behind.`
        : '') +
      (isMendable ? ' Run "cadastre refresh" to take what storage has.' : ''),
  ];
}

export const drift = command('drift', 'Compare the entries with storage', ['drift', 'drift orders --json'])
  .argument('[assets...]', 'by default, all')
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
