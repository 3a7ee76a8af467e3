import { distinct } from '@cadastre/core/collections';
import { isList, type Json, jsonText, parseJson, type Scalar } from '@cadastre/core/json';
import { compareText } from '@cadastre/core/text';
import { order } from '@cadastre/mql/evaluate';
import type { Keys } from '../api.ts';
import { schemas, validated } from '../checks/inputs.ts';
import type { Context } from '../context.ts';
import { pageFrom } from '../pages.ts';
import { Compiler } from '../query/compile.ts';
import { plannedStream } from '../query/planned.ts';
import type { Sql } from '../store/change.ts';
import { usedKeys } from '../store/definitions.ts';

/** Calls `take` for each distinct value of a key, with how many files have it. */
async function eachValue(
  context: Context,
  key: string,
  signal: AbortSignal | undefined,
  take: (value: Json, files: number) => void,
): Promise<void> {
  const name = validated(schemas.text, key, 'key');
  const showing = (await context.publicBounds())?.filesShowing(name);
  await context.read(
    async (view) => {
      const sql: Sql = (s) => {
        const compiler = new Compiler(s, { datasets: new Map(), includeRetired: true });
        const shown = showing && compiler.select('f.no', { kind: 'where', input: { kind: 'all' }, condition: showing });
        const test = shown ? `WHERE no IN (${shown})` : '';
        return `SELECT value, count(*) FROM (${s.dialect.valuesOf(name, s)}) found ${test} GROUP BY value`;
      };
      for await (const rows of plannedStream<[string, number]>(context.parts.store, view, sql))
        for (const [text, files] of rows) take(parseJson(text), files);
    },
    { signal, scan: true },
  );
}

export function keysOf(context: Context): Keys {
  return {
    async list(options = {}) {
      const bounds = await context.publicBounds();
      const [prefix, part] = [options.prefix ?? '', options.contains?.toLowerCase() ?? ''];
      const keys = usedKeys(await context.definitions()).filter(
        (key) => key.startsWith(prefix) && key.toLowerCase().includes(part) && !bounds?.hidesKey(key),
      );
      return pageFrom(keys, options, String);
    },

    async range(key, { signal } = {}) {
      let count = 0;
      const ends: { numbers: Scalar[]; texts: Scalar[] } = { numbers: [], texts: [] };
      await eachValue(context, key, signal, (value, files) => {
        count += files;
        for (const item of isList(value) ? value : [value]) {
          if (item === null) continue;
          const isNumber = typeof item === 'number' || typeof item === 'bigint';
          const scalar = isNumber || typeof item === 'string' ? item : jsonText(item);
          const pair = isNumber ? ends.numbers : ends.texts;
          if (pair[0] === undefined || order(scalar, pair[0]) < 0) pair[0] = scalar;
          if (pair[1] === undefined || order(scalar, pair[1]) > 0) pair[1] = scalar;
        }
      });
      const [min = null, max = null] = ends.numbers.length ? ends.numbers : ends.texts;
      return { count, min, max };
    },

    async values(key, options = {}) {
      const texts: string[] = [];
      await eachValue(context, key, options.signal, (value) => texts.push(jsonText(value)));
      const { items, next } = pageFrom(distinct(texts, String).sort(compareText), options, String);
      return { items: items.map(parseJson), next };
    },
  };
}
