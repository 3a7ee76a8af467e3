import type { TraceOptions } from '@cadastre/operations/catalog/lineage';
import { command } from '../command.ts';
import { type Common, report, setExit } from '../io.ts';
import { wholeNumber } from '../option-values.ts';

export const lineage = command('lineage', 'Show what a table is made from, and what is made from it', [
  'lineage orders',
  'lineage orders --column total',
  'lineage shop.public.customers --depth 1',
])
  .argument('<table>', "a table's name or location, or the name of a job")
  .option('--column <name>', 'show the lineage of this column only')
  .option('--depth <steps>', 'go at most this many steps upstream and downstream', wholeNumber(1, 1_000_000))
  .withServerOption()
  .runs(async (cadastre, name: string, options: Common & TraceOptions) => {
    const trace = await cadastre.lineage(name, options);
    const { lineageBlocks } = await import('../lineage-report.ts');
    report(options, trace, () => lineageBlocks(trace, options.column));
    setExit({ findings: trace.problems.length > 0 });
  });
