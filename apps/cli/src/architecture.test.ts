import { readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { REPOSITORY } from '@cadastre/testing';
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
