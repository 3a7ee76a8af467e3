import { mkdirSync, readdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { tempFolder } from '@cadastre/testing';
import { expect, test } from 'vitest';
import { replaceFile, withDraft } from './atomic.ts';
import { readIfPresent, readText } from './files.ts';

test('readText decodes a file, and names one that is missing', () => {
  const path = join(tempFolder(), 'a.yaml');
  expect(() => readText(path)).toThrow('a.yaml cannot be read: no such file or directory. Check the path.');
  writeFileSync(path, '\ufeffowner: Zoë', 'utf16le');
  expect(readText(path)).toBe('owner: Zoë');
});

test('replaceFile makes the folder and sets the mode', () => {
  const path = join(tempFolder(), 'new', 'token');
  expect(readIfPresent(path)).toBeUndefined();
  replaceFile(path, 'old');
  replaceFile(path, 'new', { mode: 0o600 });
  expect([readIfPresent(path), statSync(path).mode & 0o777]).toEqual(['new', 0o600]);
});

test('replaceFile leaves no draft when it fails', () => {
  const folder = tempFolder();
  mkdirSync(join(folder, 'taken'));
  expect(() => replaceFile(join(folder, 'taken'), 'text')).toThrow('taken cannot be written');
  expect(readdirSync(folder)).toEqual(['taken']);
});

test('withDraft keeps the old content until the writer has succeeded', async () => {
  const folder = tempFolder();
  const path = join(folder, 'a');
  writeFileSync(path, 'old');
  const failing = (draft) => {
    writeFileSync(draft, 'half');
    throw new Error('no');
  };
  await expect(withDraft(path, failing)).rejects.toThrow('no');
  const seen = await withDraft(path, (draft) => {
    writeFileSync(draft, 'new');
    return readIfPresent(path);
  });
  expect([seen, readIfPresent(path), readdirSync(folder)]).toEqual(['old', 'new', ['a']]);
});
