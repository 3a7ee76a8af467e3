import { createReadStream, existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { grouped } from '@cadastre/core/text';
import { launchChromium } from '@cadastre/testing/chromium';
import type { Page } from 'playwright-core';
import { type Benchmark, medians, mustAgree, type Result, timeCall, untargeted, within } from '../harness.ts';
import { withOurServer } from '../protocol/ours.ts';
import { timeImport, writeCatalog } from '../registry/load.ts';
import { shown, timeSteps } from '../web.ts';

const FEW = 1000;
const QUERY = 'files where size > 0';

async function linesIn(pieces: AsyncIterable<Uint8Array>): Promise<number> {
  let lines = 0;
  for await (const piece of pieces) for (let at = piece.indexOf(10); at >= 0; at = piece.indexOf(10, at + 1)) lines++;
  return lines;
}

/** A result of a million files on the Query page, beside one of a thousand. */
const webFiles: Benchmark = async (folder, { files = 1_000_000 }) => {
  const rootOf = (total: number): string => join(folder, String(total));
  for (const total of [files, FEW]) {
    if (existsSync(rootOf(total))) continue;
    const input = await writeCatalog(folder, total);
    timeImport(rootOf(total), input);
    rmSync(input);
  }
  const browser = await launchChromium();
  const open = (url: string, total: number) => async (page: Page) => {
    await page.goto(`${url}/#/query?q=${encodeURIComponent(QUERY)}`);
    await shown(page, `1–50 of ${grouped(total)}`);
  };
  const turn = async (page: Page) => {
    await page.getByRole('button', { name: 'Next' }).dispatchEvent('click');
    await shown(page, '51–100');
  };
  const compare = async (many: string, few: string): Promise<Result[]> => {
    const [big, small] = [open(many, files), open(few, FEW)];
    const opened = await medians(5, [() => timeSteps(browser, big), () => timeSteps(browser, small)]);
    const turned = await medians(5, [() => timeSteps(browser, big, turn), () => timeSteps(browser, small, turn)]);
    const saved = await timeSteps(browser, big, async (page) => {
      const [file] = await Promise.all([page.waitForEvent('download'), page.getByText('Download JSON Lines').click()]);
      mustAgree('the lines downloaded', await linesIn(createReadStream(await file.path())), files);
    });
    const streamed = await timeCall(async () => {
      const request = {
        method: 'POST',
        headers: { 'content-type': 'application/json' },
        body: JSON.stringify({ query: QUERY }),
      };
      const { body } = await fetch(`${many}/api/query/stream`, request);
      mustAgree('the lines streamed', await linesIn(body as AsyncIterable<Uint8Array>), files + 2);
    });
    return [
      within(`the first page and the count of ${grouped(files)} files`, ...opened, 2),
      within('the next page', ...turned, 2),
      untargeted(within('downloading all, beside reading the stream in Node', saved, streamed, 2)),
    ];
  };
  return withOurServer(rootOf(files), undefined, (many) =>
    withOurServer(rootOf(FEW), undefined, (few) => compare(many.url, few.url)),
  ).finally(() => browser.close());
};

export default webFiles;
