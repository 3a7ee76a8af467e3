import { existsSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { folderWith, REPOSITORY, start } from '@cadastre/testing';
import { globSync } from 'tinyglobby';
import ts from 'typescript';
import { expect, test } from 'vitest';

const read = (...steps) => readFileSync(join(REPOSITORY, ...steps), 'utf8');
const folders = globSync(['packages/*/*', 'apps/*', '!packages/units/*'], { cwd: REPOSITORY, onlyDirectories: true });

/** The other packages that some sources name, in any form of import. */
function importsOf(name, sources) {
  const modules = sources.flatMap((text) => ts.preProcessFile(text).importedFiles.map(({ fileName }) => fileName));
  const packages = modules.flatMap((module) => /^@cadastre\/([^/]+)/.exec(module)?.[1] ?? []);
  return [...new Set(packages)].filter((other) => other !== name).sort();
}

test('every form of import is seen, and no mention is taken for one', () => {
  const source = `import '@cadastre/a'; import type {\nB } from "@cadastre/b/x"; export * from '@cadastre/c/x';
    const d = await import('@cadastre/d/x'); type E = import('@cadastre/e/x').E; import '@cadastre/own/x';
    // import '@cadastre/comment/x';
    const text = "import '@cadastre/text/x'";`;
  expect(importsOf('own', [source])).toEqual(['a', 'b', 'c', 'd', 'e']);
});

test('the architecture page lists every package and app, with exactly what its source imports', () => {
  const rows = [...read('docs/architecture.md').matchAll(/^\| `(\w+\/\w+)` +\|[^|]+\|([^|]*)\|$/gm)];
  const listed = rows.map(([, name, imports]) => [name, imports.match(/\w+/g)?.sort() ?? []]);
  const made = folders.map((folder) => {
    const files = globSync(['src/**/*.{ts,tsx}', '!**/*.test.{ts,tsx}'], { cwd: join(REPOSITORY, folder) });
    const sources = files.map((file) => read(folder, file));
    return [folder.replace(/^packages\/|\/$/g, ''), importsOf(basename(folder), sources)];
  });
  expect(made.map(([name]) => name)).toEqual(expect.arrayContaining(['model/core', 'apps/web']));
  expect(Object.fromEntries(listed)).toEqual(Object.fromEntries(made));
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
