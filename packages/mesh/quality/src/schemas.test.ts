import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { entitySchema } from '@cadastre/contract/entity-file';
import { REPOSITORY } from '@cadastre/testing';
import { configSchema } from '@cadastre/workspace/settings/schema';
import Ajv from 'ajv';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { z } from 'zod';

test.each([
  ['entity', entitySchema, 'entities/subscribers.yaml'],
  ['cadastre', configSchema, 'cadastre.yaml'],
])('schemas/%s.schema.json is what the reader takes; `vitest -u` writes it again', async (name, schema, example) => {
  const json = z.toJSONSchema(schema, { io: 'input', target: 'draft-7' });
  const file = join(REPOSITORY, `schemas/${name}.schema.json`);
  // Compared as data, because the formatter lays the file out.
  const stored = await import(file, { with: { type: 'json' } }).catch(() => undefined);
  if (JSON.stringify(stored?.default) !== JSON.stringify(json))
    await expect(`${JSON.stringify(json, null, 2)}\n`).toMatchFileSnapshot(file);
  const isValid = new Ajv({ strict: false }).compile(json);
  const document = parse(readFileSync(join(REPOSITORY, example), 'utf8'));
  expect([isValid(document), isValid({ ...document, mistyped: 1 })]).toEqual([true, false]);
});
