import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { cadastre, folderWith, parquet, writeFiles } from '@cadastre/testing';
import { terminal } from '@cadastre/testing/terminal';
import { expect, test } from 'vitest';

const COUNTED = /rows checked: 1,024( \[\d+ s\])?$/;

/** A product that gives 1,024 rows, and then runs some code. `told` waits for a file named "go". */
const productThat = (code, folder = 'p') =>
  folderWith({
    'cadastre.yaml': 'packages: ["*"]',
    [`${folder}/product.ts`]: `import { existsSync } from 'node:fs';
      import { setTimeout } from 'node:timers/promises';
      import { defineProduct, z } from 'cadastre';
      const told = async () => { while (!existsSync('go')) await setTimeout(20); };
      async function* rows() { for (let n = 0; n < 1024; n++) yield { n }; ${code} }
      export default defineProduct({ name: 'orders', owner: 'o', schema: z.object({ n: z.int() }), rows });`,
  });

async function running(root, command, options) {
  const screen = await terminal(root, ['env', 'PS1=$ ', 'bash', '--norc'], options);
  await screen.shows(/^\$$/);
  await screen.type(`clear; node "$CADASTRE" ${command}\n`);
  return screen;
}

test('the status line fits the terminal, shows a hostile name as text, and is wiped before any output', async () => {
  const root = await productThat("await told(); console.log('mine');", `\x1b[2J${'long'.repeat(20)}`);
  const screen = await running(root, 'publish --all', { columns: 60 });
  expect(await screen.shows(COUNTED)).toEqual([expect.stringMatching(/^In \\u001b\[2Jlong.*….*rows checked/)]);
  writeFileSync(join(root, 'go'), '');
  const lines = await screen.shows(/\n\$$/);
  expect(lines.slice(0, 2)).toEqual(['mine', expect.stringMatching(/^Published orders: 1,024 rows/)]);
  expect(lines.join('\n')).not.toMatch(/Publishing|Building|checked/);
});

test('an error wipes it', async () => {
  const root = await productThat("await told(); throw new Error('no');");
  const screen = await running(root, 'publish p');
  expect(await screen.shows(COUNTED)).toEqual([expect.stringMatching(/^Publishing orders, rows checked/)]);
  writeFileSync(join(root, 'go'), '');
  expect(await screen.shows(/\n\$$/)).toEqual([expect.stringMatching(/^Error: .*: no$/), '$']);
});

test('Ctrl-C wipes it, and still ends the command as a signal does', async () => {
  const screen = await running(await productThat('await told();'), 'publish p');
  await screen.shows(COUNTED);
  await screen.press('C-c');
  await screen.shows(/\$$/);
  await screen.type('echo $?\n');
  expect((await screen.shows(/\n\d+\n\$$/)).filter(Boolean)).toEqual(['$ echo $?', '130', '$']);
});

test("Ctrl-C ends a product's file that hangs, though a line was shown before it", async () => {
  const root = await productThat('await told();');
  const hanging = `import { writeFileSync } from 'node:fs';
    import { defineProduct, z } from 'cadastre';
    function* rows() { writeFileSync(1, 'hanging\\n'); for (;;); }
    export default defineProduct({ name: 'z', owner: 'o', inputs: ['orders'], schema: z.object({ n: z.int() }), rows });`;
  await writeFiles(root, { 'q/product.ts': hanging });
  const screen = await running(root, 'publish --all');
  await screen.shows(COUNTED);
  writeFileSync(join(root, 'go'), '');
  await screen.shows(/^hanging$/);
  await screen.press('C-c');
  expect(await screen.shows(/\$$/)).toEqual(['hanging', '^C', '$']);
});

test("a long query shows the engine's percentage", async () => {
  const root = await folderWith({ 'lake/t/a.parquet': parquet('SELECT range AS n FROM range(2000000)') });
  await cadastre(root, 'scan', 'lake');
  const screen = await running(root, 'sql "SELECT max(hash(a.n, b.n)) FROM t a, t b" > result.txt');
  expect(await screen.shows(/%/)).toEqual([expect.stringMatching(/^Running SQL, current query: \d+%/)]);
  await screen.press('C-c');
  expect((await screen.shows(/\$$/)).join('')).toBe('$');
});

test('a pipe gets nothing, however long the work takes', async () => {
  const root = await productThat('await setTimeout(2500); for (let n = 0; n < 1024; n++) yield { n };');
  expect(await cadastre(root, 'publish', 'p')).toMatchObject({
    stdout: expect.stringMatching(/^Published orders: 2,048 rows.*\n$/),
    stderr: '',
  });
});
