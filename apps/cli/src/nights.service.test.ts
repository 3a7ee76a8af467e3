import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ListObjectsV2Command } from '@aws-sdk/client-s3';
import { mustRun, start, tempFolder, writeFiles } from '@cadastre/testing';
import { installedCadastre, plainEnv } from '@cadastre/testing/checkout';
import { startS3 } from '@cadastre/testing/s3';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { parse } from 'yaml';

const MART = `import { defineProduct, z } from 'cadastre';
export default defineProduct({ name: 'daily', owner: 'finance', inputs: ['orders'],
  schema: z.object({ day: z.iso.date(), total: z.number() }), rows: { sql: 'SELECT day, sum(total) AS total FROM orders GROUP BY day' } });`;

const dayOf = (n) => `2025-03-${String(n).padStart(2, '0')}`;
const csv = (n, total, first = n * 100) =>
  `id,day,shop,total\n${first},${dayOf(n)},web,${total}\n${first + 1},${dayOf(n)},store,${total}\n`;

let mesh;
const endings = [];
afterAll(() => Promise.all(endings.map((end) => end())));
beforeAll(async () => {
  const home = tempFolder((end) => endings.push(end));
  await mustRun(home, await installedCadastre(home), ['init', 'mesh', 'acme'], plainEnv());
  mesh = join(home, 'acme');
  await mustRun(mesh, 'npm', ['install'], plainEnv());
}, 600_000);

test('a new mesh works at once', async () => {
  const npm = (...args) => mustRun(mesh, 'npm', args, plainEnv());
  expect(await npm('start')).toMatch(/orders +orders team +day +2 +4[\s\S]*by_shop/);
  await npm('test');
  expect(await npm('exec', '--', 'nx', 'run-many', '-t', 'build', '--output-style=static')).toContain(
    'Unchanged orders',
  );
  const { steps } = parse(readFileSync(join(mesh, '.github/workflows/nightly.yml'), 'utf8')).jobs.publish;
  expect(steps.map(({ run }) => run)).toContain('npm run nightly');
  expect(await npm('run', 'nightly')).toContain('Removed 0 files');
});

test.each(['disk', 'S3'])(
  'a month of nights on %s, with a correction, a bad night, a step back and gc',
  async (place) => {
    const s3 = place === 'S3' ? await startS3() : undefined;
    onTestFinished(() => s3?.stop());
    const env = { ...plainEnv(), ...s3?.env, PRODUCTS_LOCATION: s3 && 's3://lake/products' };
    const run = (...args) => start(mesh, join(mesh, 'node_modules/.bin/cadastre'), [...args, '--json'], env).done;
    const forget = () => {
      for (const path of ['packages/orders/published', 'packages/daily/published', '.cadastre'])
        rmSync(join(mesh, path), { recursive: true, force: true });
    };
    const night = (rows, ...args) => {
      writeFileSync(join(mesh, 'packages/orders/incoming.csv'), rows);
      return run('publish', ...(args.length ? args : ['--all']));
    };
    const total = async () =>
      (await run('sql', 'SELECT (SELECT sum(total) FROM orders) AS orders, sum(total) AS daily FROM daily')).json[0];
    const stored = async () => {
      const objects =
        s3 && (await s3.client.send(new ListObjectsV2Command({ Bucket: 'lake', Prefix: 'products/' }))).Contents;
      const paths =
        objects?.map(({ Key }) => Key) ?? readdirSync(join(mesh, 'packages/orders/published'), { recursive: true });
      return paths.filter((path) => path.endsWith('.parquet')).length;
    };
    forget();
    await writeFiles(mesh, { 'packages/daily/product.ts': MART });

    for (let n = 1; n <= 30; n++) {
      // A job on S3 starts from a fresh checkout.
      if (s3 && n % 10 === 0) forget();
      const { code, json, stderr } = await night(csv(n, 1), n % 10 ? 'packages/orders' : '--all');
      expect([code, json.published?.[0]], stderr).toMatchObject([0, { version: n, files: n, written: 1 }]);
    }
    expect([await total(), await stored()]).toEqual([{ orders: 60, daily: 60 }, 30]);

    await night(csv(7, 6));
    expect(await total()).toEqual({ orders: 70, daily: 70 });
    expect(await night(csv(31, 1, 700))).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('orders.id: unique'),
    });
    expect([await total(), await stored()]).toEqual([{ orders: 70, daily: 70 }, 31]);

    await night(csv(31, 1000));
    expect((await run('rollback', 'orders')).json).toMatchObject({ from: 32, to: 31 });
    expect(await run('drift')).toMatchObject({
      code: 1,
      json: { stale: [], behind: [{ asset: 'daily', input: 'orders' }] },
    });
    expect((await run('publish', '--all')).json.published).toMatchObject([{ held: true }, { changed: true }]);
    expect((await run('show', 'orders')).json.versions[1]).toMatchObject({
      current: true,
      changes: { changed: { first: [`day=${dayOf(7)}`] } },
    });

    // The store itself has to keep two publishers and a gc apart.
    const racing = await Promise.all([
      night(csv(31, 2), 'packages/orders'),
      run('publish', 'packages/orders'),
      run('gc', '--keep', '1', '--apply'),
    ]);
    expect(racing.map(({ code }) => code)).toEqual([0, 0, 0]);
    await run('publish', '--all');
    await run('gc', '--keep', '1', '--apply');
    expect([await total(), await stored()]).toEqual([{ orders: 74, daily: 74 }, 31]);
    for (const command of ['verify', 'drift', 'check']) expect((await run(command)).code, command).toBe(0);
  },
);
