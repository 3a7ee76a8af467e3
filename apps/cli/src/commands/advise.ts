import { InputError } from '@cadastre/core/errors';
import type { LayoutSpec } from '@cadastre/cost/layout';
import type { AdviseOptions } from '@cadastre/operations/layout/advise';
import { Option } from 'commander';
import { command } from '../command.ts';
import { type Common, report, setExit } from '../io.ts';
import { layoutValue } from '../layout-options.ts';
import { wholeNumber } from '../option-values.ts';

const anotherLayout = (value: string, earlier: LayoutSpec[] = []): LayoutSpec[] => [...earlier, layoutValue(value)];

const FOR_ONE_ASSET = ['apply', 'to', 'prove', 'scratch', 'compare'] as const;

export const advise = command('advise', 'Find the fastest layout for a workload', [
  'advise',
  'advise orders --workload queries.sql --apply',
  'advise orders --prove --compare "key month(placed_at); order-by customer_id"',
  'advise scenario.yaml --arrangement mesh --mix A',
])
  .argument('[target]', 'an asset or a scenario file; with neither, all assets are ranked by what a change would save')
  .option('--workload <file>', 'a file of SQL statements, or a Trino query log as JSON or CSV')
  .option('--log', 'use the statements that "cadastre sql" has logged (the default for an asset with no questions)')
  .option('--mix <name>', "the scenario's mix; by default its first")
  .option('--arrangement <name>', "the scenario's arrangement; by default its first")
  .option('--constant <cells>', 'what a file costs, in place of the saved or stated constant', wholeNumber(0, 1e12))
  .addOption(
    new Option(
      '--model <model>',
      'refined, for an asset, prices what sql reads; simple, for a scenario, only keys',
    ).choices(['simple', 'refined']),
  )
  .option('--top <n>', 'how many layouts to give for each store', wholeNumber(1, 50), 3)
  .option('--compare <layout>', 'also price this key or layout, as reports spell it; may be repeated', anotherLayout)
  .option('--max-files <n>', 'the most files that a store may have', wholeNumber(1, 100_000), 10_000)
  .option('--prove', 'write the layouts to a scratch folder and time the workload on each')
  .option('--scratch <folder>', 'where --prove writes; by default among the temporary files')
  .option('--apply', 'write the advised layout, compare it with the old and switch the catalog')
  .option('--to <location>', 'where --apply writes; by default beside the old files')
  .runs(async (cadastre, target: string | undefined, options: Common & AdviseOptions) => {
    if (target === undefined && (options.mix ?? options.arrangement) === undefined) {
      const flag = FOR_ONE_ASSET.find((name) => options[name] !== undefined);
      if (flag)
        throw new InputError(`--${flag} is for one asset. Give its name, as in "cadastre advise orders --${flag}".`);
      if (options.log && options.workload !== undefined)
        throw new InputError('Give one workload: --workload or --log.');
      const ranked = await cadastre.adviseAll(options);
      const { meshBlocks } = await import('@cadastre/measure/advice/mesh');
      report(options, ranked, () => meshBlocks(ranked));
      setExit({ findings: ranked.failed.length > 0, unreachable: ranked.failed.some((one) => one.unreachable) });
      return;
    }
    const advice = await cadastre.advise(target, options);
    const { adviceBlocks } = await import('@cadastre/measure/advice/report');
    const { rewriteBlocks } = await import('@cadastre/measure/advice/next-steps');
    const { rewrite } = advice;
    report(options, advice, () => [...adviceBlocks(advice, !rewrite), ...(rewrite ? rewriteBlocks(rewrite) : [])]);
    setExit({ unreachable: Boolean(rewrite?.engineErrors.length) });
  });
