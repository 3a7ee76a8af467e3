import { soon } from '@cadastre/testing/browser';
import { button, editor, editorText, labPages, query, retype, signIn } from '@cadastre/testing/registry-pages';
import { expect, test } from 'vitest';

const visit = labPages();

/** The list takes no key for a moment after it opens, and a Tab then leaves the editor. */
async function accept(page, option) {
  await page.getByRole('option', { name: option, selected: true }).waitFor();
  await page.clock.setFixedTime((await page.evaluate(() => Date.now())) + 1000);
  await page.keyboard.press('Tab');
}

test('Enter makes a new line, and Tab accepts a completion', async () => {
  const file = { did: 'lab:odd', size: 1, metadata: { size: 'large', 'core.data_tier': 'raw' } };
  const { page } = await visit('query', { prepare: ({ registry }) => registry.files.declare([file]) });
  await editor(page).pressSequentially('files from lab:runs');
  await page.getByRole('option', { name: 'lab:runs' }).waitFor();
  await page.clock.setFixedTime(Date.now() + 1000);
  await page.keyboard.press('Enter');
  await page.keyboard.type('where a_tier');
  await accept(page, 'core.data_tier');
  await page.keyboard.type(' = raw or siz');
  await page.getByRole('option', { name: /size\s*key/ }).click();
  expect(await editorText(page)).toBe('files from lab:runs\nwhere core.data_tier = raw or `size`');
  await page.keyboard.type(' = large or tier');
  await soon(() => page.locator('.cm-completionLabel').allTextContents()).toEqual(
    expect.arrayContaining(['core.data_tier', 'core.tier']),
  );
  await page.keyboard.press('Escape');
  await page.keyboard.press('Tab');
  expect(await page.evaluate(() => document.activeElement.textContent)).toBe('Run');
});

test('no way of editing breaches the security policy', async () => {
  const { page } = await visit(query('files from lab:runs\nwhere core.tier = "raw"'));
  await editor(page).press('Control+a');
  await page.keyboard.type('files limit 1');
  await page.keyboard.press('Control+Shift+ArrowLeft');
  await page.keyboard.press('Control+Shift+ArrowLeft');
  for (const key of ['Control+b', 'Control+x', 'Control+v']) await page.keyboard.press(key);
  expect(await editorText(page)).toBe('files limit 1');
  await page.keyboard.press('Control+a');
  const keyboard = await page.context().newCDPSession(page);
  await keyboard.send('Input.imeSetComposition', { text: '´', selectionStart: 1, selectionEnd: 1 });
  await keyboard.send('Input.insertText', { text: 'é' });
  await soon(() => editorText(page)).toBe('é');
});

test('what was typed outlives a sign-in, other pages and a reload', async () => {
  const { page } = await visit('query');
  const text = 'files\n  where size > 5';
  await retype(page, text);
  await page.getByRole('link', { name: 'Sign in' }).click();
  await signIn(page, 'ada');
  await soon(() => editorText(page)).toBe(text);
  await button(page, 'Run').click();
  await page.getByRole('heading', { name: '121 files' }).waitFor();

  await retype(page, 'files limit 2');
  await page.getByRole('link', { name: 'Datasets' }).click();
  await page.getByText('Raw runs').waitFor();
  await page.goBack();
  await soon(() => editorText(page)).toBe('files limit 2');
  await page.getByRole('link', { name: 'Query', exact: true }).click();
  await page.reload();
  await soon(() => editorText(page)).toBe('files limit 2');
});
