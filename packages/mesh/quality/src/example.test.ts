import { cpSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { cadastre, REPOSITORY, tempFolder } from '@cadastre/testing';
import { expect, test } from 'vitest';

test("the example's checks pass on any date, and its subscribers are queried without being an asset", async () => {
  const copy = tempFolder();
  for (const path of ['cadastre.yaml', 'entities', 'packages'])
    cpSync(join(REPOSITORY, path), join(copy, path), { recursive: true });
  const run = async (...args) => (await cadastre(copy, ...args, '--json')).json;
  expect(await run('build')).toMatchObject({ assets: 12, files: 119 });
  for (const now of ['2001-01-01', '2099-01-01']) {
    const { summary, checks } = await run('check', '--now', now);
    expect(summary).toMatchObject({ failed: 0, not_evaluated: 0 });
    expect(checks.filter(({ kind }) => kind === 'relationship')).toHaveLength(12);
  }
  expect(await run('sql', 'SELECT count(*) AS n FROM mesh JOIN subscribers USING (subscriber, region, type)')).toEqual([
    { n: 2200 },
  ]);
  expect(await run('sql', 'SELECT count(*) AS n FROM _metadata.catalog_columns WHERE description IS NULL')).toEqual([
    { n: 0 },
  ]);

  rmSync(join(copy, 'packages/units/warehouse/published/mart_tariff'), { recursive: true });
  expect(await run('check', 'mart_tariff')).toMatchObject({ ok: false, summary: { failed: 1, passed: 0 } });
});
