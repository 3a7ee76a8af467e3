import { setTimeout as sleep } from 'node:timers/promises';
import type { UpdateReport } from '@cadastre/catalog/scan/update';
import { CadastreError } from '@cadastre/core/errors';
import { count } from '@cadastre/core/text';
import type { Block } from '@cadastre/output/document';
import { accountBlocks, changeLines, exitFor, troubleBlocks } from '../change-report.ts';
import { command, positiveNumber } from '../command.ts';
import { keepEngineInStep } from '../engine-option.ts';
import { type Common, note, print, report, withProgress } from '../io.ts';
import { renewMetadata } from '../renew-metadata.ts';

interface Options extends Common {
  readonly watch?: boolean;
  readonly interval: number;
}

function blocksOf(result: UpdateReport): Block[] {
  const changes = changeLines(result);
  const summary = `${count(result.assets, 'asset')}; ${changes.length ? '' : 'no entry changed; '}${count(result.filesOpened, 'file')} opened.`;
  return [{ items: [...changes, summary] }, ...troubleBlocks(result), ...(result.failed ? accountBlocks(result) : [])];
}

/** Polls, because change events do not come from S3 or from most network disks. A pass is printed when it has news. */
async function watch(run: () => Promise<UpdateReport>, { json, interval }: Options): Promise<never> {
  note(`Refreshing every ${count(interval, 'second')}. Stop with Ctrl-C.`);
  let lastTrouble: string | undefined;
  for (;;) {
    const result = await run().catch((error) => {
      // A settings file that is being edited, or storage that is down, may be right again at the next pass.
      if (error instanceof CadastreError && lastTrouble !== undefined) return error;
      throw error;
    });
    const trouble =
      result instanceof Error ? result.message : JSON.stringify([result.unchecked, result.refused, result.failed]);
    if (result instanceof Error) {
      if (trouble !== lastTrouble) note(`Error: ${trouble}`);
    } else if (trouble !== lastTrouble || changeLines(result).length > 0) {
      if (json) print(`${JSON.stringify(result)}\n`);
      else report({}, result, () => [new Date().toISOString(), ...blocksOf(result)]);
    }
    lastTrouble = trouble;
    await sleep(interval * 1000);
  }
}

export const refresh = command('refresh', 'Bring the catalog in line with storage', [
  'refresh',
  'refresh --watch --interval 60',
])
  .option('--watch', 'keep refreshing until stopped; with --json, print one line for each change')
  .option('--interval <seconds>', 'the pause between passes of --watch', positiveNumber, 2)
  .action(async (options: Options) => {
    const [{ refresh }, { Workspace }, { openCatalog }] = await Promise.all([
      import('@cadastre/catalog/scan/update'),
      import('@cadastre/workspace/workspace'),
      import('@cadastre/catalog/open'),
    ]);
    const workspace = Workspace.require();
    let isInStep = false;
    const run = async (): Promise<UpdateReport> => {
      const result = await withProgress((onProgress) => refresh(workspace, { onProgress }));
      if (isInStep && changeLines(result).length === 0) return result;
      await renewMetadata(await openCatalog(workspace));
      isInStep = await keepEngineInStep(workspace);
      return result;
    };
    const result = await (options.watch ? watch(run, options) : run());
    report(options, result, () => blocksOf(result));
    if (isInStep) exitFor(result);
  });
