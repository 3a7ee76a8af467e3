import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { launchChromium } from '@cadastre/testing/chromium';
import files from '@fastify/static';
import { fastify } from 'fastify';
import type { Page } from 'playwright-core';
import { type Benchmark, BIN, medians, type Result, timeProcess, untargeted, within } from '../harness.ts';
import { shown, tableName, timeSteps, writeAssets } from '../web.ts';

const SIZES = { many: 5000, few: 50 };
type Size = keyof typeof SIZES;

/** Runs an action as soon as `cadastre serve` has printed its address. */
async function served<T>(folder: string, action: (url: string) => Promise<T>): Promise<T> {
  const server = spawn(process.execPath, [BIN, 'serve', '--port', '0', '--json'], {
    cwd: folder,
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  const ended = once(server, 'exit');
  try {
    const [line] = await Promise.race([once(server.stdout, 'data'), ended]);
    const { url } = JSON.parse(String(line)) ?? {};
    if (!url) throw new Error(`cadastre serve did not start in ${folder}`);
    return await action(url);
  } finally {
    server.kill();
    await ended;
  }
}

/** The overview of 5,000 assets, beside that of 50. */
const webAssets: Benchmark = async (folder) => {
  for (const [size, total] of Object.entries(SIZES)) {
    if (existsSync(join(folder, size, 'public'))) continue;
    await writeAssets(join(folder, size), total);
    timeProcess(join(folder, size), [BIN, 'site', 'public']);
  }
  const host = fastify({ forceCloseConnections: true }).register(files, { root: folder });
  const [hosted, browser] = [await host.listen({ host: '127.0.0.1', port: 0 }), await launchChromium()];

  const opening = (url: string, size: Size) => async (page: Page) => {
    await page.goto(url);
    await shown(page, tableName(SIZES[size] - 1));
  };

  /** `ms` is the first visit to a new server, which begins the moment that it prints its address. */
  const start = async (size: Size, isCached = true) => {
    if (!isCached) rmSync(join(folder, size, '.cadastre/entity-cache'));
    const began = performance.now();
    return served(join(folder, size), async (url) => {
      const starting = performance.now() - began;
      const { ms } = await timeSteps(browser, opening(url, size));
      return { ms, fromStart: { ms: starting + ms } };
    });
  };
  const starts = async (): Promise<Result[]> => {
    const [many, few] = await medians(5, [() => start('many'), () => start('few')]);
    const uncached = await start('many', false);
    const [later] = await served(join(folder, 'many'), (url) =>
      medians(5, [() => timeSteps(browser, opening(url, 'many'))]),
    );
    return [
      within('server: the first visit, against a later one', many, later, 2),
      untargeted(
        within('server: from its start to the first page, against 50 assets', many.fromStart, few.fromStart, 0),
      ),
      untargeted(within('server: the same with no entity cache', uncached.fromStart, few.fromStart, 0)),
    ];
  };

  const compare = async (what: string, urlOf: (size: Size) => string, atMost: number): Promise<Result[]> => {
    const open = (size: Size) => opening(urlOf(size), size);
    const search = async (page: Page) => {
      await page.getByRole('searchbox').fill('shop amount 42');
      await shown(page, 'Found in');
    };
    const sizes = ['many', 'few'] as const;
    const [many, few] = await medians(5, [
      () => timeSteps(browser, open(sizes[0])),
      () => timeSteps(browser, open(sizes[1])),
    ]);
    const searches = await medians(5, [
      () => timeSteps(browser, open(sizes[0]), search),
      () => timeSteps(browser, open(sizes[1]), search),
    ]);
    return [within(`${what}: open the overview`, many, few, atMost), within(`${what}: search`, ...searches, atMost)];
  };
  try {
    const first = await starts();
    const running = await served(join(folder, 'many'), (many) =>
      served(join(folder, 'few'), (few) => compare('server', (size) => ({ many, few })[size], 2)),
    );
    return [...first, ...running, ...(await compare('static site', (size) => `${hosted}/${size}/public/`, 3))];
  } finally {
    await Promise.all([browser.close(), host.close()]);
  }
};

export default webAssets;
