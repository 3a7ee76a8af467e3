import type { UpdateReport } from '@cadastre/catalog/scan/update';
import { count } from '@cadastre/core/text';
import type { Block } from '@cadastre/output/document';
import { accountBlocks, changeLines, exitFor, troubleBlocks } from '../change-report.ts';
import { command } from '../command.ts';
import { type Common, note, print, report, setExit } from '../io.ts';
import { positiveNumber } from '../option-values.ts';
import { isStdoutClosed } from '../stdout.ts';

interface Options extends Common {
  readonly watch?: boolean;
  readonly interval: number;
}

function blocksOf(result: UpdateReport): Block[] {
  const changes = changeLines(result);
  const summary = `${count(result.assets, 'asset')}; ${changes.length ? '' : 'no entry changed; '}${count(result.filesOpened, 'file')} opened.`;
  return [{ items: [...changes, summary] }, ...troubleBlocks(result), ...(result.failed ? accountBlocks(result) : [])];
}

export const refresh = command('refresh', 'Update the catalog to match storage', [
  'refresh',
  'refresh --watch --interval 60',
])
  .option('--watch', 'keep refreshing until stopped; with --json, print one line for each change')
  .option('--interval <seconds>', 'with --watch, the seconds to wait between refreshes', positiveNumber, 2)
  .runs(async (cadastre, options: Options) => {
    if (!options.watch) {
      const result = await cadastre.refresh();
      report(options, result, () => blocksOf(result));
      return result.engineErrors.length > 0 ? setExit({ unreachable: true }) : exitFor(result);
    }
    note(`Refreshing every ${count(options.interval, 'second')}. Stop with Ctrl-C.`);
    for await (const result of cadastre.watch(options)) {
      if (options.json) print(`${JSON.stringify(result)}\n`);
      else report({}, result, () => [new Date().toISOString(), ...blocksOf(result)]);
      if (isStdoutClosed()) return;
    }
  });
