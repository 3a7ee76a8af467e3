import { readdirSync, readFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { folderWith, mustRun, start, tempFolder, writeFiles } from '@cadastre/testing';
import { commitAll, installedCadastre, plainEnv, typeCheck } from '@cadastre/testing/checkout';
import { startRegistry } from '@cadastre/testing/registry';
import { productSource } from '@cadastre/testing/teams';
import { expect, test } from 'vitest';

const PEOPLE = ['ada', 'bo', 'cy'].map((name, i) => ({
  id: i,
  day: `2025-01-0${i + 1}`,
  fare: 10,
  price: 10,
  email: `${name}@example.org`,
}));

test('three repositories go through a compatible change, a deprecation, a major, a rollback and an erasure', async () => {
  const [registry, location, bin] = [await startRegistry(), tempFolder(), await installedCadastre(tempFolder())];
  const home = await folderWith({ npmrc: `${registry.replace('http:', '')}:_authToken=test\n` });
  const env = {
    ...plainEnv(),
    npm_config_registry: registry,
    npm_config_userconfig: join(home, 'npmrc'),
    npm_config_cache: join(home, 'cache'),
  };
  env.PATH = `${dirname(bin)}${delimiter}${env.PATH}`;
  const npm = (cwd, ...args) => mustRun(cwd, 'npm', [...args, '--prefer-online', '--no-audit'], env);
  const run = (cwd, ...args) => start(cwd, bin, [...args, '--json'], env).done;
  const must = async (cwd, ...args) => JSON.parse(await mustRun(cwd, bin, [...args, '--json'], env));
  const repository = async (name, settings) => {
    const above = tempFolder();
    await must(above, 'init', 'product', `@acme/${name}`);
    const folder = await writeFiles(join(above, name), {
      'cadastre.yaml': JSON.stringify(settings),
      '.gitignore': 'node_modules\npublished\n.cadastre\n',
    });
    for (const args of [
      ['init', '--quiet'],
      ['config', 'user.name', 'test'],
      ['config', 'user.email', 'test@example.invalid'],
    ])
      await mustRun(folder, 'git', args);
    return folder;
  };
  const platform = await folderWith({
    'package.json': '{ "private": true }',
    'cadastre.yaml': JSON.stringify({ packages: ['@acme/flights', '@acme/revenue'], locations: [location] }),
  });
  const producer = await repository('flights', { platform });
  const consumer = await repository('revenue', { packages: ['.', '@acme/flights'], locations: [location] });
  const change = async (columns, { rows = PEOPLE, more = '', bump } = {}) => {
    const shape = `id: z.int(), day: z.iso.date(), email: z.string().meta({ is_pii: true }), ${columns}`;
    await writeFiles(producer, {
      'src/product.ts': productSource(
        'flights',
        shape,
        `partitionKey: ['day'], location: '${location}', rows: ${JSON.stringify(rows)}, ${more}`,
      ),
      ...(bump && { '.changeset/next.md': `---\n"@acme/flights": ${bump}\n---\n\nA change.\n` }),
    });
    await must(producer, 'publish');
    await commitAll(producer);
    return run(producer, 'release');
  };
  const upgrade = async (...specs) => {
    await npm(platform, 'install', ...specs);
    return (await must(platform, 'build')).changes;
  };

  expect((await change('fare: z.int()')).json).toMatchObject({ released: [{ version: '1.0.0' }], committed: true });
  await npm(consumer, 'install', '@acme/flights@^1');
  await writeFiles(consumer, {
    'src/product.ts': productSource(
      'revenue',
      'total: z.int()',
      "inputs: ['flights'], rows: { sql: 'SELECT sum(fare) AS total FROM flights' }",
    ),
    'use.ts':
      "import { read } from '@acme/flights';\nlet total = 0;\nfor await (const { fare } of read()) total += fare;\nconsole.log(total);\n",
  });
  await npm(consumer, 'publish');
  expect(readdirSync(join(consumer, 'node_modules')).filter((name) => !name.startsWith('.'))).toEqual(['@acme']);
  await typeCheck(consumer, 'use.ts');
  const total = () =>
    start(consumer, process.execPath, ['--input-type=module', '-e', readFileSync(join(consumer, 'use.ts'), 'utf8')])
      .done;
  expect((await total()).stdout).toBe('30\n');
  await upgrade('@acme/flights', '@acme/revenue');

  expect((await change('fare: z.int(), price: z.int()', { bump: 'patch' })).code).toBe(1);
  const deprecated = "fare: z.int().meta({ deprecated: { date: '2030-01-31', successor: 'price' } }), price: z.int()";
  expect((await change(deprecated, { bump: 'minor' })).json.released).toMatchObject([{ version: '1.1.0' }]);
  expect(await upgrade('@acme/flights@1.1.0')).toEqual([
    { asset: 'flights', from: '1.0.0', to: '1.1.0', bump: 'minor', reaches: [] },
  ]);
  expect((await run(platform, 'check', '--now', '2030-02-01')).json.changes).toMatchObject([
    { entity: 'revenue', target: 'flights.fare', status: 'failed' },
  ]);

  expect((await change('price: z.int()')).code).toBe(1);
  await npm(producer, 'pkg', 'set', 'version=1.1.1');
  await expect(npm(producer, 'publish')).rejects.toThrow('needs major, and its version goes from 1.1.0 to 1.1.1');
  await mustRun(producer, 'git', ['checkout', 'package.json']);
  const major = await change('price: z.int()', { bump: 'major' });
  expect(major.json).toMatchObject({
    released: [{ version: '2.0.0' }],
    packages: [{ downstream: [{ asset: 'revenue', owner: 'revenue team' }] }],
  });
  expect(await upgrade('@acme/flights@2')).toMatchObject([{ bump: 'major', reaches: ['revenue'] }]);
  await upgrade('flights-v1@npm:@acme/flights@^1');
  expect(
    await must(
      platform,
      'sql',
      'SELECT sum(fare) = sum(flights.price) AS same FROM flights_v1 JOIN flights USING (id)',
    ),
  ).toEqual([{ same: true }]);
  await must(platform, 'validate');

  await change('price: z.int()', { rows: PEOPLE.map((row) => ({ ...row, price: 1000 })), bump: 'patch' });
  await must(producer, 'rollback', 'flights');
  await must(producer, 'release', '--check', '--write');
  expect((await must(producer, 'release')).released).toMatchObject([{ version: '2.0.2' }]);
  await upgrade('@acme/flights@2.0.2');
  expect(await must(platform, 'sql', 'SELECT sum(price) AS total FROM flights')).toEqual([{ total: 30 }]);

  const erasure = { rows: PEOPLE.slice(1), more: "erasures: [{ reference: 'request 41', rows: 1 }]", bump: 'patch' };
  expect((await change('price: z.int()', erasure)).json.released).toMatchObject([{ version: '2.0.3' }]);
  // The first line gets it from a branch of its last release.
  await mustRun(producer, 'git', ['checkout', '--quiet', '-b', 'v1', '@acme/flights@1.1.0']);
  expect((await change(deprecated, erasure)).json.released).toMatchObject([{ version: '1.1.1' }]);
  expect((await npm(platform, 'view', '@acme/flights', 'version')).trim()).toBe('2.0.3');
  await must(producer, 'build');
  const { holdings } = (await run(producer, 'locate', 'ada@example.org')).json;
  expect(holdings.flatMap(({ releases }) => releases).sort()).toEqual(
    expect.arrayContaining(['1.0.0', '1.1.0', '2.0.0', '2.0.1', '2.0.2']),
  );
  await must(producer, 'withdraw', 'flights', ...holdings.map(({ version }) => String(version)));
  await must(producer, 'locate', 'ada@example.org');
  expect((await total()).stderr).toMatch(/flights 1\.0\.0 was withdrawn on \S+\. Use @acme\/flights@1\.1\.1/);
  await npm(consumer, 'update');
  expect((await total()).stdout).toBe('20\n');
});
