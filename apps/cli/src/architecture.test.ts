import { existsSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { folderWith, REPOSITORY, start } from '@cadastre/testing';
import { globSync } from 'tinyglobby';
import { expect, test } from 'vitest';

const read = (...steps) => readFileSync(join(REPOSITORY, ...steps), 'utf8');
const folders = globSync(['packages/*/*', 'apps/*', '!packages/units/*'], { cwd: REPOSITORY, onlyDirectories: true });

test("the architecture page lists what each package's source imports", () => {
  const rows = [...read('docs/architecture.md').matchAll(/^\| `\w+\/(\w+)` +\|[^|]+\|([^|]*)\|$/gm)];
  const listed = Object.fromEntries(rows.map(([, name, imports]) => [name, imports.match(/\w+/g)?.sort() ?? []]));
  const imports = {};
  for (const folder of folders) {
    const files = globSync(['src/**/*.{ts,tsx}', '!**/*.test.ts'], { cwd: join(REPOSITORY, folder) });
    const named = files.flatMap((file) =>
      [...read(folder, file).matchAll(/^(?:[^'\n]* from|.*import\() ?'@cadastre\/(\w+)\//gm)].map(([, name]) => name),
    );
    imports[basename(folder)] = [...new Set(named)].filter((other) => other !== basename(folder));
  }
  const reached = (name) => imports[name].flatMap((other) => [other, ...reached(other)]);
  const nearest = (name) =>
    imports[name].filter((other) => !imports[name].some((third) => reached(third).includes(other))).sort();
  expect(listed).toEqual(Object.fromEntries(Object.keys(imports).map((name) => [name, nearest(name)])));
});

test('every path on the architecture page is there', () => {
  const paths = [...read('docs/architecture.md').matchAll(/`((?:model|io|mesh|files|api|apps)\/\w+)\/([\w./-]*)`/g)];
  const placeOf = ([, name, rest]) => join(REPOSITORY, name.startsWith('apps') ? '' : 'packages', name, 'src', rest);
  expect(paths.length).toBeGreaterThan(25);
  expect(paths.map(placeOf).filter((path) => !existsSync(path))).toEqual([]);
});

test('the linter refuses exactly the imports that go from a group to one after it, or to an app', async () => {
  const ORDER = ['model', 'io', 'mesh', 'files', 'api', 'units', 'apps'];
  const rank = (folder) => ORDER.indexOf(folder.split('/').at(-3));
  const all = globSync(['packages/*/*', 'apps/*'], { cwd: REPOSITORY, onlyDirectories: true });
  const importers = folders.filter((folder) => folder.startsWith('packages/'));
  const imports = all.map((folder) => `import '@cadastre/${basename(folder)}/x';\n`).join('');
  const { vcs, $schema, ...config } = JSON.parse(read('biome.json'));
  const copy = await folderWith({
    'biome.json': JSON.stringify(config),
    ...Object.fromEntries(importers.map((folder) => [`${folder}src/x.ts`, imports])),
  });
  const biome = join(REPOSITORY, 'node_modules/@biomejs/biome/bin/biome');
  const flags = ['--only=style/noRestrictedImports', '--reporter=github', '--max-diagnostics=none'];
  const { stdout } = await start(copy, process.execPath, [biome, 'lint', ...flags]).done;
  const refused = [...stdout.matchAll(/file=.*?(packages\/.*?\/)src\/x\.ts,line=(\d+)/g)].map(
    ([, folder, line]) => `${folder} ${all[line - 1]}`,
  );
  const upward = importers.flatMap((from) => all.filter((to) => rank(to) > rank(from)).map((to) => `${from} ${to}`));
  expect(all.filter((folder) => rank(folder) < 0)).toEqual([]);
  expect(refused.sort()).toEqual(upward.sort());
});
