import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import type { Browser, BrowserContextOptions, Page } from 'playwright-core';
import { afterAll, beforeAll, expect, onTestFinished } from 'vitest';
import { launchChromium } from './chromium.ts';

const AXE = readFileSync(createRequire(import.meta.url).resolve('axe-core/axe.min.js'), 'utf8');

export const LOOKS = {
  light: { colorScheme: 'light', viewport: { width: 1360, height: 860 } },
  dark: { colorScheme: 'dark', viewport: { width: 1360, height: 860 } },
  narrow: { colorScheme: 'light', viewport: { width: 375, height: 740 } },
} as const;

/** A page that fails its test on a script error, a breach of the security policy, or a request outside `base`. */
async function watchedPage(
  browser: Browser,
  base: string,
  options: BrowserContextOptions = LOOKS.light,
): Promise<Page> {
  const context = await browser.newContext(options);
  const page = await context.newPage();
  page.setDefaultTimeout(30_000);
  const faults: string[] = [];
  page.on('pageerror', (error) => faults.push(error.message));
  page.on('dialog', (dialog) => faults.push(`A dialog opened: ${dialog.message()}`));
  page.on('console', (line) => {
    if (line.type() === 'error' && !line.text().startsWith('Failed to load resource')) faults.push(line.text());
  });
  page.on('request', (request) => {
    if (
      !request
        .url()
        .replace(/^blob:/, '')
        .startsWith(base)
    )
      faults.push(`A request left the app: ${request.url()}`);
  });
  onTestFinished(async () => {
    await context.close();
    expect(faults).toEqual([]);
  });
  return page;
}

/** Every violation that axe finds, of any impact, and whether the page scrolls sideways. */
export async function flawsOf(page: Page): Promise<string[]> {
  await page.evaluate(`if (!globalThis.axe) { ${AXE} }`);
  return page.evaluate(`axe.run({ resultTypes: ['violations'] }).then(({ violations }) => [
    ...violations.map(({ id, impact, nodes }) => impact + ' ' + id + ': ' + nodes[0].html.slice(0, 200) + ' ' + nodes[0].failureSummary),
    ...(document.documentElement.scrollWidth > innerWidth ? ['The page is wider than the window'] : []),
  ])`);
}

/** One Chromium for a file of tests. Gives a function that opens a watched page in it. */
export function sharedBrowser(): (base: string, options?: BrowserContextOptions) => Promise<Page> {
  let browser: Browser;
  beforeAll(async () => {
    browser = await launchChromium();
  });
  afterAll(() => browser?.close());
  return (base, options) => watchedPage(browser, base, options);
}

/** The text of each cell of a table's body. */
export function rowsOf(page: Page, table: string): Promise<string[][]> {
  return page
    .getByRole('table', { name: table, exact: true })
    .locator('tbody tr')
    .allInnerTexts()
    .then((rows) => rows.map((row) => row.split('\t').map((cell) => cell.replace(/\s+/g, ' ').trim())));
}

/** A text on one line, with each time as `<time>`. */
export const undated = (text: string): string =>
  text
    .replace(/\s+/g, ' ')
    .replace(/\d{4}-\d\d-\d\d \d\d:\d\d UTC/g, '<time>')
    .trim();

/** The names of the tables that have to be scrolled sideways. */
export function cutOffTables(page: Page): Promise<string[]> {
  return page.evaluate(`[...document.querySelectorAll('.scroller > table')]
    .filter(({ parentElement: box }) => box.scrollWidth > box.clientWidth).map((table) => table.ariaLabel)`);
}

/** An expectation that is tried until it holds. */
export function soon<T>(read: () => T | Promise<T>) {
  return expect.poll(read, { timeout: 30_000 });
}

/**
 * Visits places of the app, each until it shows a text, and gives the flaws of all. With `CADASTRE_SCREENSHOTS` set to
 * a folder, it leaves a picture of each there.
 */
export async function tour(
  page: Page,
  base: string,
  name: string,
  places: Readonly<Record<string, string>>,
): Promise<string[]> {
  const flaws: string[] = [];
  for (const [place, text] of Object.entries(places)) {
    await page.goto(`${base}#/${place}`);
    await page.getByRole('main').getByText(text).first().waitFor();
    await page.locator('.loading').first().waitFor({ state: 'detached' });
    if ((await page.locator('main img[src]').count()) > 0) flaws.push(`${place}: text was taken for markup`);
    flaws.push(...(await flawsOf(page)).map((flaw) => `${place}: ${flaw}`));
    const folder = process.env.CADASTRE_SCREENSHOTS;
    if (folder)
      await page.screenshot({
        path: `${folder}/${name}-${place.replace(/\W+/g, '-').slice(0, 40)}.png`,
        fullPage: true,
      });
  }
  return flaws;
}
