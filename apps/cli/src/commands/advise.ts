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

export const advise = command('advise', 'Find the fastest layout for a workload of queries', [
  'advise',
  'advise orders --workload queries.sql --apply',
  'advise orders --prove --compare "key month(placed_at); order-by customer_id"',
  'advise scenario.yaml --arrangement mesh --mix A',
])
  .argument(
    '[target]',
    'an asset or a scenario file; without one, all assets are ranked by what a new layout would save',
  )
  .option(
    '--workload <file>',
    'read the queries from a file of SQL statements, or from a Trino query log as JSON or CSV',
  )
  .option(
    '--log',
    'use the queries that "cadastre sql" has logged; this is the default for an asset that declares no questions',
  )
  .option('--mix <name>', 'the mix of questions to use from the scenario; by default its first')
  .option('--arrangement <name>', 'the arrangement of stores to use from the scenario; by default its first')
  .option(
    '--constant <cells>',
    "the cost of opening a file, in cells; overrides the calibrated or the scenario's constant",
    wholeNumber(0, 1e12),
  )
  .addOption(
    new Option(
      '--model <model>',
      'the cost model: refined (the default for an asset) prices all that a query reads, and simple (the default for a scenario) prices only partition keys',
    ).choices(['simple', 'refined']),
  )
  .option('--top <n>', 'how many of the best layouts to list for each store', wholeNumber(1, 50), 3)
  .option(
    '--compare <layout>',
    'also price this partition key or layout, written as the report writes it; may be repeated',
    anotherLayout,
  )
  .option(
    '--max-files <n>',
    'consider only layouts with at most this many files in a store',
    wholeNumber(1, 100_000),
    10_000,
  )
  .option('--prove', 'write the layouts to a scratch folder and time the workload on each')
  .option('--scratch <folder>', "the folder that --prove writes to; by default the system's temporary folder")
  .option('--apply', 'write the advised layout, verify its rows against the old files, and switch the catalog to it')
  .option('--to <location>', 'the folder or bucket URL that --apply writes to; by default beside the old files')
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
