import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { REPOSITORY } from '@cadastre/testing';
import { expect, test } from 'vitest';

const read = (...steps) => readFileSync(join(REPOSITORY, ...steps), 'utf8');

test("the architecture page lists what each package's source imports", () => {
  const rows = [...read('docs/architecture.md').matchAll(/^\| `(?:apps\/)?(\w+)` +\|[^|]+\|([^|]*)\|$/gm)];
  const listed = Object.fromEntries(rows.map(([, name, imports]) => [name, imports.match(/\w+/g)?.sort() ?? []]));
  const imports = {};
  for (const top of ['packages', 'apps']) {
    for (const name of readdirSync(join(REPOSITORY, top)).filter((one) => !/^(unit-|metering|warehouse)/.test(one))) {
      const files = readdirSync(join(REPOSITORY, top, name, 'src'), { recursive: true }).filter((file) =>
        /(?<!\.test)\.tsx?$/.test(file),
      );
      const named = files.flatMap((file) =>
        [...read(top, name, 'src', file).matchAll(/^(?:[^'\n]* from|.*import\() ?'@cadastre\/(\w+)\//gm)].map(
          ([, other]) => other,
        ),
      );
      imports[name] = [...new Set(named)].filter((other) => other !== name);
    }
  }
  const reached = (name) => imports[name].flatMap((other) => [other, ...reached(other)]);
  const nearest = (name) =>
    imports[name].filter((other) => !imports[name].some((third) => reached(third).includes(other))).sort();
  expect(listed).toEqual(Object.fromEntries(Object.keys(imports).map((name) => [name, nearest(name)])));
});
