import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { launchChromium } from '@cadastre/testing/chromium';
import files from '@fastify/static';
import { fastify } from 'fastify';
import type { Page } from 'playwright-core';
import { type Benchmark, BIN, medians, type Result, timeProcess, within } from '../harness.ts';
import { withOurServer } from '../protocol/ours.ts';
import { shown, tableName, timeSteps, writeAssets } from '../web.ts';

const SIZES = { many: 5000, few: 50 };
type Size = keyof typeof SIZES;

/** The overview of 5,000 assets, beside that of 50. */
const webAssets: Benchmark = async (folder) => {
  for (const [size, total] of Object.entries(SIZES)) {
    if (existsSync(join(folder, size, 'public'))) continue;
    await writeAssets(join(folder, size), total);
    timeProcess(join(folder, size), [BIN, 'site', 'public']);
  }
  const host = fastify({ forceCloseConnections: true }).register(files, { root: folder });
  const [hosted, browser] = [await host.listen({ host: '127.0.0.1', port: 0 }), await launchChromium()];

  const compare = async (what: string, urlOf: (size: Size) => string, atMost: number): Promise<Result[]> => {
    const open = (size: Size) => async (page: Page) => {
      await page.goto(urlOf(size));
      await shown(page, tableName(SIZES[size] - 1));
    };
    const search = async (page: Page) => {
      await page.getByRole('searchbox').fill('shop amount 42');
      await shown(page, 'Found in');
    };
    const sizes = ['many', 'few'] as const;
    const first = await timeSteps(browser, open('many'));
    const [many, few] = await medians(5, [
      () => timeSteps(browser, open(sizes[0])),
      () => timeSteps(browser, open(sizes[1])),
    ]);
    const searches = await medians(5, [
      () => timeSteps(browser, open(sizes[0]), search),
      () => timeSteps(browser, open(sizes[1]), search),
    ]);
    return [
      within(`${what}: open the overview`, many, few, atMost),
      within(`${what}: search`, ...searches, atMost),
      { ...within(`${what}: the very first visit`, first, few, atMost), target: '', met: undefined },
    ];
  };
  try {
    const served = await withOurServer(join(folder, 'many'), undefined, (many) =>
      withOurServer(join(folder, 'few'), undefined, (few) => compare('server', (size) => ({ many, few })[size].url, 2)),
    );
    return [...served, ...(await compare('static site', (size) => `${hosted}/${size}/public/`, 3))];
  } finally {
    await Promise.all([browser.close(), host.close()]);
  }
};

export default webAssets;
