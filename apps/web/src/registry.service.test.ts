import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { flawsOf, LOOKS, rowsOf, sharedBrowser, soon, tour } from '@cadastre/testing/browser';
import { fillLab, PASSWORD, RUNS } from '@cadastre/testing/lab';
import { startServer } from '@cadastre/testing/server';
import { MARKUP, shopCopies } from '@cadastre/testing/shop';
import Provider from 'oidc-provider';
import { expect, onTestFinished, test } from 'vitest';

const [open, shop] = [sharedBrowser(), shopCopies()];

async function visit(place, options = {}, look = LOOKS.light) {
  const server = await startServer(options);
  await fillLab(server.registry);
  const page = await open(server.url, look);
  await page.goto(`${server.url}/#/${place}`);
  return { page, server };
}

const button = (page, name) => page.getByRole('button', { name, exact: true });
const editor = (page) => page.getByRole('textbox', { name: 'MQL query' });
const query = (text) => `query?q=${encodeURIComponent(text)}`;

/** Deletes first: typing over a selection makes Chromium style a span of its own, which the policy refuses, to no harm. */
async function retype(page, text) {
  await editor(page).press('Control+a');
  await editor(page).press('Backspace');
  await page.keyboard.insertText(text);
}

async function signIn(page, user, password = PASSWORD) {
  await page.getByLabel('User name').fill(user);
  await page.getByLabel('Password').fill(password);
  await page.keyboard.press('Enter');
}

const PAGES = {
  query: 'Write a query',
  [query('files from lab:runs where core.run < 4')]: '4 files',
  [`${query('children(files lab:run-000.raw)')}&metadata=true`]: '9007199254740993',
  [query('files where size >')]: 'Expected a value',
  datasets: 'Raw runs',
  'dataset?did=lab:runs': `of ${RUNS}`,
  'dataset?did=mesh:clean/notes': MARKUP,
  namespaces: 'What the detector recorded',
  'namespace?name=lab': 'Raw runs',
  categories: 'Keys that every file has',
  'category?path=core': 'The number of the run',
  'named-queries': 'The first runs',
  'file?fid=merged': MARKUP,
  'sign-in': 'Password',
};

test.each(Object.keys(LOOKS))("the registry's pages show markup as text and have no flaw: %s", async (look) => {
  const { page, server } = await visit('', { root: shop() }, LOOKS[look]);
  expect(await tour(page, `${server.url}/`, look, PAGES)).toEqual([]);
});

test('the editor highlights, completes datasets and keys, and marks mistakes in place', async () => {
  const { page } = await visit('query');
  await editor(page).pressSequentially('files from lab:r');
  await page.getByRole('option', { name: 'lab:runs' }).click();
  await editor(page).pressSequentially(' where core.r');
  await page.getByRole('option', { name: 'core.run' }).click();
  await editor(page).pressSequentially(' < 3 limt 2');
  await soon(() => page.locator('.cm-lintRange-error').allTextContents()).toEqual(['limt']);
  await page.getByRole('status').getByText('Did you mean "limit"?').waitFor();
  expect(await page.locator('.mql-keyword').allTextContents()).toEqual(['files', 'from', 'where']);
  // The editor's own styles were let through by the security policy.
  expect(await editor(page).evaluate((element) => getComputedStyle(element).whiteSpace)).toBe('break-spaces');

  await retype(page, 'files from lab:runs where size > "big"');
  await page.keyboard.press('Control+Enter');
  await soon(async () => (await page.locator('.cm-lintRange-error').allTextContents()).join('')).toContain('"big"');
  await retype(page, 'query lab:early');
  await page.keyboard.press('Control+Enter');
  await page.getByRole('heading', { name: '3 files' }).waitFor();
  await page.goBack();
  await soon(() => editor(page).textContent()).toContain('"big"');
});

test('a result is paged and downloaded whole, with every digit', async () => {
  const { page } = await visit(`${query('files where namespace = lab')}&metadata=true`);
  const seen = [];
  for (const range of ['1–50', '51–100', '101–122']) {
    await page.getByText(`${range} of 122`).waitFor();
    seen.push(...(await rowsOf(page, 'Result')).map(([name]) => name));
    if (seen.length < 122) await button(page, 'Next').click();
  }
  expect(new Set(seen).size).toBe(122);
  await button(page, 'Previous').click();
  await soon(async () => (await rowsOf(page, 'Result'))[0]?.[0]).toBe(seen[50]);

  const linesOf = async (format) => {
    const [file] = await Promise.all([page.waitForEvent('download'), button(page, `Download ${format}`).click()]);
    return readFileSync(await file.path(), 'utf8')
      .trimEnd()
      .split('\n');
  };
  const [lines, [head, ...rows]] = [await linesOf('JSON Lines'), await linesOf('CSV')];
  expect(lines.map((line) => `lab:${JSON.parse(line).name}`).sort()).toEqual(seen.toSorted());
  expect([head.split(',').at(-1), rows.length]).toEqual(['metadata', 122]);
  for (const all of [lines, rows])
    expect(all.find((line) => line.includes('merged.root'))).toContain('9007199254740993');
});

test('a download that fails part of the way saves nothing', async () => {
  const { page } = await visit(query('files from lab:runs'));
  const body = '{"kind":"files","warnings":[]}\n{"name":"one"}\n{"error":{"reason":"timeout","message":"Too slow."}}\n';
  await page.route('**/api/query/stream', (route) => route.fulfill({ body }));
  const saved = [];
  page.on('download', (file) => saved.push(file));
  await button(page, 'Download CSV').click();
  await page.getByRole('alert').getByText('nothing was saved').waitFor();
  expect(saved).toEqual([]);
});

test('a file leads to its relatives', async () => {
  const { page } = await visit('file?did=lab:run-000.raw');
  await page.getByRole('link', { name: 'lab:merged.root' }).click();
  await soon(() => rowsOf(page, 'Metadata')).toContainEqual(['beam.energy', '120.0']);
  await page.getByRole('link', { name: 'All ancestors' }).click();
  await soon(async () => (await rowsOf(page, 'Result')).map(([name]) => name).sort()).toEqual([
    'lab:run-000.raw',
    'lab:run-001.raw',
  ]);
});

test("only a namespace's owner can save a query or a dataset, after signing in", async () => {
  const source = 'files from lab:runs where core.run >= 110';
  const { page, server } = await visit(query(source));
  const dialog = page.getByRole('dialog');
  const save = async (kind, name) => {
    await button(page, kind).click();
    await dialog.getByLabel('Namespace').fill('lab');
    await dialog.getByLabel('Name', { exact: true }).fill(name);
    await button(dialog, 'Save').click();
  };
  await button(page, 'Save query').click();
  await dialog.getByRole('link', { name: 'Sign in' }).click();
  await signIn(page, 'bob', 'a wrong one');
  await page.getByRole('alert').waitFor();
  await signIn(page, 'bob');
  await save('Save query', 'late');
  await dialog.getByRole('alert').waitFor();
  expect(await flawsOf(page)).toEqual([]);
  expect(await server.registry.queries.get('lab:late')).toBeUndefined();
  await page.keyboard.press('Escape');

  await button(page, 'Sign out').click();
  await page.getByRole('link', { name: 'Sign in' }).click();
  await signIn(page, 'ada');
  await save('Save query', 'late');
  await button(dialog, 'Close').click();
  expect(await server.registry.queries.get('lab:late')).toMatchObject({ source, creator: 'ada' });
  await save('Save as dataset', 'last-ten');
  await dialog.getByRole('link', { name: 'lab:last-ten' }).click();
  await soon(async () => (await rowsOf(page, 'Files')).length).toBe(10);
});

test('where reading needs a sign-in, single sign-on leads back to the page that was asked for', async () => {
  const listener = createServer();
  await once(listener.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => listener.close().closeAllConnections());
  const issuer = `http://127.0.0.1:${listener.address().port}`;
  const oidc = { issuer, clientId: 'cadastre', clientSecret: 'shh' };
  const server = await startServer({ config: { server: { oidc, requireSignIn: true } } });
  await fillLab(server.registry);
  await server.registry.users.update('ada', { auid: 'id-1' });
  const provider = new Provider(issuer, {
    clients: [{ client_id: 'cadastre', client_secret: 'shh', redirect_uris: [`${server.url}/api/auth/oidc/callback`] }],
    findAccount: (_, sub) => ({ accountId: sub, claims: () => ({ sub }) }),
    ttl: { AccessToken: 600, IdToken: 600, Grant: 600, Interaction: 600, Session: 600 },
    // Its own sign-in pages load fonts from another host.
    features: { devInteractions: { enabled: false } },
  });
  listener.on('request', async (request, response) => {
    if (!request.url.startsWith('/interaction/')) return provider.callback()(request, response);
    const grant = new provider.Grant({ accountId: 'id-1', clientId: 'cadastre' });
    grant.addOIDCScope('openid profile email');
    await provider.interactionFinished(request, response, {
      login: { accountId: 'id-1' },
      consent: { grantId: await grant.save() },
    });
  });

  const page = await open('http://127.0.0.1:');
  await page.goto(`${server.url}/#/dataset?did=lab:runs`);
  await page.getByRole('link', { name: 'Use single sign-on' }).click();
  await page.getByText('Raw runs').waitFor();
  await button(page, 'Sign out').click();
  await page.getByText('This server is for its users only.').waitFor();
  expect(await page.getByText('Raw runs').count()).toBe(0);
});
