import type { AdviseOptions } from '@cadastre/operations/layout/advise';
import { Option } from 'commander';
import { command } from '../command.ts';
import { type Common, report } from '../io.ts';
import { keyList, wholeNumber } from '../option-values.ts';

const anotherKey = (value: string, earlier: string[][] = []): string[][] => [...earlier, keyList(value)];

export const advise = command('advise', 'Find the cheapest partition key for a workload', [
  'advise orders --workload queries.sql',
  'advise orders --log --prove --compare "month(placed_at)"',
  'advise scenario.yaml --arrangement mesh --mix A',
])
  .argument('[target]', "an asset or a scenario file; by default the workspace's scenario")
  .option('--workload <file>', 'a file of SQL statements')
  .option('--log', 'use the statements that "cadastre sql" has logged (the default for an asset with no questions)')
  .option('--mix <name>', "the scenario's mix; by default its first")
  .option('--arrangement <name>', "the scenario's arrangement; by default its first")
  .option('--constant <cells>', 'what a file costs, in place of the saved or stated constant', wholeNumber(0, 1e12))
  .addOption(
    new Option('--model <model>', 'refined also counts statistics pruning, filter columns and column widths')
      .choices(['simple', 'refined'])
      .default('simple'),
  )
  .option('--top <n>', 'how many keys to give for each store', wholeNumber(1, 50), 3)
  .option('--compare <key>', 'also price this key, such as "region,month(day)" or none; may be repeated', anotherKey)
  .option('--max-files <n>', 'the most files that a store may have', wholeNumber(1, 100_000), 10_000)
  .option('--prove', 'write the layouts to a scratch folder and time the workload on each')
  .option('--scratch <folder>', 'where --prove writes; by default among the temporary files')
  .runs(async (cadastre, target: string | undefined, options: Common & AdviseOptions) => {
    const advice = await cadastre.advise(target, options);
    const { adviceBlocks } = await import('@cadastre/measure/advice-report');
    report(options, advice, () => adviceBlocks(advice));
  });
