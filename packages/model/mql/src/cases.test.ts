import { fixture, runCases } from '@cadastre/testing/mql-cases';
import { expect, test } from 'vitest';
import { evaluate } from './memory.ts';

test('the evaluator answers every recorded case', async () => {
  const catalog = fixture();
  const files = catalog.files.map((file, i) => ({ ...file, created_timestamp: i }));
  expect(await runCases((mql, options) => evaluate(mql, { ...catalog, files }, options))).toEqual({
    cases: 323,
    wrong: [],
  });
});
