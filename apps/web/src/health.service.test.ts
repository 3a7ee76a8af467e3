import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { cadastre, folderWith, writeFiles } from '@cadastre/testing';
import { LOOKS, rowsOf, sharedBrowser, soon, tour, undated } from '@cadastre/testing/browser';
import { entity, field } from '@cadastre/testing/entities';
import { startServer } from '@cadastre/testing/server';
import { expect, test } from 'vitest';

const open = sharedBrowser();
const NOW = '2024-01-01T04:00:00Z';

async function workspace(files) {
  const root = await folderWith(files);
  await cadastre(root, 'scan', 'lake');
  const { url } = await startServer({ root });
  const page = await open(url);
  const visit = async (place) => {
    await page.goto('about:blank');
    await page.goto(`${url}/#/${place}`);
  };
  return { root, url, page, visit, check: () => cadastre(root, 'check', '--now', NOW) };
}

const fact = (page, label) => page.locator(`dt:text-is("${label}") + dd`).innerText().then(undated);
const minute = (time) => `${time.slice(0, 16).replace('T', ' ')} UTC`;

test('after an edit of the SLA, the verdict stands beside the SLA that was checked, and is not green', async () => {
  const indicator = field('at', 'TIMESTAMP', { freshness_indicator: true, timezone: 'UTC' });
  const within = (sla_minutes) => ({
    'entities/t.yaml': entity('t', [indicator], { freshness: { sla_minutes, severity: 'critical' } }),
  });
  const { root, page, visit, check } = await workspace({ 'lake/t/a.csv': 'at\n2024-01-01 00:00:00\n', ...within(480) });
  await check();
  await writeFiles(root, within(30));
  await visit('freshness');
  const row = async () => (await rowsOf(page, 'Critical'))[0]?.slice(1, 4);
  await soon(row).toEqual(['SLA changed: 4 hours old', '8 hours It is now 30 minutes. Run cadastre check.', '50%']);
  for (const place of ['', 'asset?name=t']) {
    await visit(place);
    await page.locator('.badge.warn').getByText('SLA changed').waitFor();
  }
  expect(await fact(page, 'SLA')).toBe('30 minutes 8 hours at the last check');

  await check();
  await visit('freshness');
  await soon(row).toEqual(['late: 4 hours old', '30 minutes', '8×']);
});

test('the history keeps a check that failed and was then removed, and says when the contract has more', async () => {
  const contract = (more) => ({ 'entities/t.yaml': entity('t', [field('n', 'BIGINT', more)]) });
  const { root, page, visit, check } = await workspace({ 'lake/t/a.csv': 'n\n1\n1\n', ...contract({ unique: true }) });
  await check();
  await writeFiles(root, contract({}));
  await check();
  await check();
  await writeFiles(root, contract({ constraints: { min: 5 } }));
  await visit('asset?name=t');
  await soon(async () => (await rowsOf(page, 'Checks')).map((row) => undated(row.slice(0, 3).join()))).toEqual([
    'unique,n,no longer run failed <time>',
  ]);
  await page.getByRole('img', { name: 'Failed in 1 of the 1 run that had it' }).waitFor();
  await page.getByText('The contract has gained 1 check since the last run.').waitFor();
  expect(await page.getByText('passed in each').count()).toBe(0);
});

const DAYS = Object.fromEntries(
  [1, 2, 3, 4, 5, 6, 7, 9, 10].map((day) => [`lake/daily/day=${20230100 + day}/a.csv`, 'n\n1\n']),
);

test('the overview counts failures as check does, with tables that have no entry, and says whose they are', async () => {
  const codes = [field('code', 'VARCHAR', { unique: true, constraints: { enum: ['DE'] } })];
  const { root, url, page, visit, check } = await workspace({
    ...DAYS,
    'lake/gone/a.csv': 'n\n1\n',
    'entities/gone.yaml': entity('gone', [field('n', 'BIGINT')], { owner: 'billing', contact: 'billing@example.org' }),
    'codes.csv': 'code\nDE\nDE\nFR\n',
    'entities/codes.yaml': entity('codes', codes, { owner: 'geo', sources: { file: { path: '../codes.csv' } } }),
  });
  rmSync(join(root, 'lake/gone'), { recursive: true });
  await cadastre(root, 'refresh');
  const { stdout } = await check();
  const [totals, failed] = /\d+ passed, (\d+) failed, \d+ not evaluated, 1 warning/.exec(stdout);
  expect(failed).toBe('3');

  await visit('');
  await page.getByRole('button', { name: 'Anomalies 1' }).waitFor();
  await soon(async () => (await rowsOf(page, 'Needs attention')).map((row) => row.map(undated))).toEqual([
    ['codes', 'geo', 'failing 2 checks failed: unique code, enum code. <time>'],
    ['gone', 'billing billing@example.org', expect.stringMatching(/^failing The check "schema" failed: .* <time>$/)],
    ['daily', 'no owner', expect.stringMatching(/^anomaly 2023-01-08 has no rows/)],
  ]);
  const tables = async () => (await rowsOf(page, 'Needs attention')).map(([name]) => name);
  await page.getByLabel('Owner').selectOption({ label: 'no owner (1)' });
  await soon(tables).toEqual(['daily']);
  await page.getByLabel('Owner').selectOption({ label: 'anyone' });
  await page.getByRole('button', { name: `Failing checks ${failed}` }).click();
  await soon(tables).toEqual(['codes', 'gone']);

  await page.getByRole('link', { name: 'codes' }).click();
  await soon(async () => (await rowsOf(page, 'Checks')).map(([kind]) => kind)).toEqual(['unique', 'enum']);
  expect(await fact(page, 'Kind')).toContain('A reference table');
  await visit('checks');
  await page.getByText(totals).waitFor();

  const places = {
    attention: 'billing@example.org',
    'table?name=codes': 'Check history',
    'table?name=gone': 'no asset named gone',
  };
  for (const [name, look] of Object.entries(LOOKS))
    expect(await tour(await open(url, look), `${url}/`, `health-${name}`, places)).toEqual([]);
});

test('each verdict on the overview has the time at which it was measured', async () => {
  const { root, page, visit } = await workspace({
    'lake/t/a.csv': 'n\n1\n',
    'entities/t.yaml': entity('t', [field('n', 'BIGINT')]),
  });
  const { checkedAt } = (await cadastre(root, 'check', '--json')).json;
  const [{ verifiedAt }] = (await cadastre(root, 'list', '--json')).json;
  await writeFiles(root, { 'lake/t/b.csv': 'n\n2\n' });
  await cadastre(root, 'drift');
  const [{ comparedAt }] = (await cadastre(root, 'list', '--json')).json;
  await visit('');
  await page.getByText(`Storage last had these figures at ${minute(verifiedAt)}.`).waitFor();
  const times = page.getByRole('table', { name: 'Assets' }).locator('time');
  await soon(() => times.count()).toBe(2);
  const [checked, compared] = await times.evaluateAll((all) => all.map((time) => time.dateTime));
  expect([checkedAt <= checked, checked < compared, compared]).toEqual([true, true, comparedAt]);
});

test('a comparison with storage ends with what drift says, and with the tables that have no entry', async () => {
  const { root, page, visit } = await workspace({ 'lake/a/x.csv': 'n\n1\n', 'lake/b/x.csv': 'n\n1\n' });
  await visit('');
  const outcome = async () => undated(await page.locator('.announced').innerText());
  await page.getByRole('button', { name: 'Compare with storage' }).click();
  await soon(outcome).toBe(
    'Compared with storage at <time>. 2 entries: 2 true, 0 stale, 0 unchecked. No new table was found.',
  );

  await writeFiles(root, { 'lake/a/y.csv': 'n\n2\n', 'lake/fresh/x.csv': 'n\n1\n' });
  const [summary] = /2 entries: .*? unchecked\./.exec((await cadastre(root, 'drift')).stdout);
  await page.keyboard.press('Enter');
  await soon(outcome).toBe(
    `Compared with storage at <time>. ${summary} 1 new table has no entry: lake/fresh. Run cadastre refresh to take what storage has.`,
  );
});
