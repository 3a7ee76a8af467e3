import { constantText } from '@cadastre/cost/price';
import type { Diff, DiffOptions } from '@cadastre/operations/release/diff';
import type { KeyEffect } from '@cadastre/operations/release/key-effect';
import type { Block } from '@cadastre/output/document';
import { titled } from '../change-report.ts';
import { command } from '../command.ts';
import { type Common, report, setExit } from '../io.ts';

function effectBlocks(effect: KeyEffect): Block[] {
  if ('unpriced' in effect) return [`The new key of ${effect.asset} is not priced: ${effect.unpriced}.`];
  return [
    `What the new key of ${effect.asset} does to the scenario. ${constantText(effect)}`,
    {
      head: ['Arrangement', 'Cost of', 'Before', 'After', 'Change'],
      rows: effect.costs.map(({ arrangement, item, before, after }) => [
        arrangement,
        item,
        before,
        after,
        after - before,
      ]),
    },
  ];
}

export const reachedText = ({ asset, owner, through, by, job }: Diff['downstream'][number]): string =>
  `${asset}${owner ? ` (${owner})` : ''}, by ${job ?? by} from ${through}`;

function blocksOf({ bump, changes, downstream, keyEffects, notes }: Diff): Block[] {
  const rows = changes.map((one) => [
    one.bump,
    one.asset,
    `${one.message}${one.breaksWriters ? ' (may break writers)' : ''}`,
  ]);
  return [
    rows.length ? { head: ['Bump', 'Asset', 'Change'], rows } : '',
    ...keyEffects.flatMap(effectBlocks),
    ...titled('The major changes reach', downstream.map(reachedText)),
    ...titled('Notes', notes),
    bump === 'none' ? 'Nothing changes for readers.' : `This needs a ${bump} release.`,
  ];
}

export const diff = command('diff', 'Compare two versions of a contract, and name the version bump', [
  'diff old/orders.yaml entities/orders.yaml',
  'diff node_modules/@acme/orders packages/orders',
])
  .argument(
    '<old>',
    "the earlier version: an entity file, an ODCS document, a manifest, or a package's folder or tarball",
  )
  .argument('<new>', 'the later version, in any of the same forms')
  .option('--scenario <file>', "the scenario in which to price a changed partition key; by default the workspace's own")
  .option(
    '--catalog <folder or url>',
    'the workspace or server in which to look for the consumers that a change affects',
  )
  .runs(async (cadastre, before: string, after: string, options: Common & DiffOptions) => {
    const result = await cadastre.diff(before, after, options);
    report(options, result, () => blocksOf(result));
    setExit({ findings: result.bump === 'major' });
  });
