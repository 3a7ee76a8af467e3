import { readFileSync } from 'node:fs';
import type { BrowserContextOptions, Locator, Page } from 'playwright-core';
import { rowsOf, sharedBrowser } from './browser.ts';
import { fillLab, PASSWORD } from './lab.ts';
import { startServer, type TestServer } from './server.ts';

interface VisitOptions {
  readonly server?: Parameters<typeof startServer>[0];
  readonly look?: BrowserContextOptions;
  /** Is signed in from the start. */
  readonly user?: string;
  prepare?(server: TestServer): Promise<unknown>;
}

/** Gives a function that opens a place of the app, on a new server with the records of `fillLab`. */
export function labPages(): (place: string, options?: VisitOptions) => Promise<{ page: Page; server: TestServer }> {
  const open = sharedBrowser();
  return async (place, { server: settings, look, user, prepare } = {}) => {
    const server = await startServer(settings);
    await fillLab(server.registry);
    await prepare?.(server);
    const page = await open(server.url, look);
    if (user)
      await page.context().addCookies([{ name: 'auth_token', value: await server.tokenFor(user), url: server.url }]);
    await page.goto(`${server.url}/#/${place}`);
    return { page, server };
  };
}

export const query = (text: string): string => `query?q=${encodeURIComponent(text)}`;
export const button = (within: Page | Locator, name: string): Locator =>
  within.getByRole('button', { name, exact: true });
export const editor = (page: Page): Locator => page.getByRole('textbox', { name: 'MQL query' });
export const editorText = async (page: Page): Promise<string> =>
  (await editor(page).locator('.cm-line').allTextContents()).join('\n');
export const namesIn = async (page: Page, table = 'Result'): Promise<(string | undefined)[]> =>
  (await rowsOf(page, table)).map(([name]) => name);

export async function retype(page: Page, text: string): Promise<void> {
  await editor(page).press('Control+a');
  await page.keyboard.insertText(text);
}

export async function signIn(page: Page, user: string, password = PASSWORD): Promise<void> {
  await page.getByLabel('User name').fill(user);
  await page.getByLabel('Password').fill(password);
  await page.keyboard.press('Enter');
}

/** Fills in the dialog that a button opens, and presses Save. */
export async function saveAs(page: Page, opener: string, namespace: string, name: string): Promise<Locator> {
  const dialog = page.getByRole('dialog');
  await button(page, opener).click();
  await dialog.getByLabel('Namespace').fill(namespace);
  await dialog.getByLabel('Name', { exact: true }).fill(name);
  await button(dialog, 'Save').click();
  return dialog;
}

export async function downloaded(page: Page, format: 'CSV' | 'JSON Lines'): Promise<string[]> {
  const [file] = await Promise.all([page.waitForEvent('download'), button(page, `Download ${format}`).click()]);
  return readFileSync(await file.path(), 'utf8')
    .trimEnd()
    .split('\n');
}

/** Keeps the page's requests of one kind from the server, until the function that it gives is called. */
export async function holdBack(page: Page, url: string): Promise<() => void> {
  let release = (): void => {};
  const released = new Promise<void>((resolve) => {
    release = resolve;
  });
  await page.route(url, (route) => released.then(() => route.continue()));
  return release;
}
