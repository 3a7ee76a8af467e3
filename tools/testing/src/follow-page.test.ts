import { join } from 'node:path';
import { expect, test } from 'vitest';
import { followPage } from './follow-page.ts';
import { folderWith } from './index.ts';

const block = (language, code) => `\`\`\`${language}\n${code}\n\`\`\`\n`;

test.each([
  ['a command that fails', block('sh', 'exit 3'), 'expected 3 to be +0'],
  ['a command that should have failed', block('sh', 'true   # exits 1'), 'expected +0 to be 1'],
  ['output that is not printed', block('sh', 'echo 11 passed') + block('text', '1 passed'), '"1 passed" in'],
  ['output in another order', block('sh', 'echo a; echo b') + block('text', 'b\na'), '"a" in'],
  ['a change that does not apply', `In \`a.csv\`:\n${block('diff', '-2\n+3')}`, 'has these lines once'],
  ['a file with no name', block('yaml', 'a: 1'), 'names no file'],
  ['a block of an unknown kind', block('python', 'print(1)'), 'cannot be followed'],
])('a page fails for %s', async (_, page, message) => {
  const folder = await folderWith({ 'page.md': page, 'a.csv': '12\n' });
  await expect(followPage(join(folder, 'page.md'), { folder, env: {} })).rejects.toThrow(message);
});
