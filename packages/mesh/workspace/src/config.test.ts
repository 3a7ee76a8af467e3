import { readFileSync } from 'node:fs';
import { optionsOf } from '@cadastre/storage/bucket/options';
import { folderWith, writeFiles } from '@cadastre/testing';
import { expect, test } from 'vitest';
import { readConfig, setBucket } from './config.ts';
import { Workspace } from './workspace.ts';

const workspaceWith = async (text) => new Workspace(await folderWith({ 'cadastre.yaml': text }));

test("a bucket's options follow the file, whichever way its URL is spelled", async () => {
  const workspace = await workspaceWith('buckets:\n  # Open data\n  s3a://census/: { anonymous: true }\n');
  readConfig(workspace);
  expect([optionsOf('s3://census'), optionsOf('s3://other')]).toEqual([{ anonymous: true }, {}]);
  setBucket(workspace, 's3://census', { requesterPays: true });
  readConfig(workspace);
  expect(optionsOf('s3://census')).toEqual({ requesterPays: true });
  expect(readFileSync(workspace.configFile, 'utf8')).toContain('# Open data');
  await writeFiles(workspace.root, { 'cadastre.yaml': 'buckets:\n' });
  readConfig(workspace);
  expect(optionsOf('s3://census')).toEqual({});
});

test.each([
  ['s3://a/prefix: { anonymous: true }', 'Give the URL of a whole bucket'],
  ['census: { anonymous: true }', 'Give the URL of a whole bucket'],
  ['s3://a: { anonymous: true, requesterPays: true }', 'Choose one'],
  ['s3://a: { anonymus: true }', 'anonymous'],
  ['s3://a: {}\n  s3a://a: {}', 'listed twice'],
])('buckets with %j are refused, with the line', async (entry, words) => {
  const workspace = await workspaceWith(`buckets:\n  ${entry}\n`);
  expect(() => readConfig(workspace)).toThrow(new RegExp(`cadastre.yaml:[23].*${words}`));
});
