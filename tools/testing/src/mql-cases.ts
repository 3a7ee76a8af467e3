import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseJson } from '@cadastre/core/json';
import { MqlError } from '@cadastre/mql/error';
import type { MemoryCatalog } from '@cadastre/mql/memory';
import { didOf, type Listed } from '@cadastre/mql/select';
import { REPOSITORY } from './index.ts';

const FOLDER = join(REPOSITORY, 'packages/model/mql/fixtures');
export const FIXTURE = join(FOLDER, 'fixture.json');

interface Case {
  readonly mql: string;
  readonly kind: 'files' | 'datasets' | 'queries' | 'error';
  readonly expect?: readonly string[];
  readonly count?: number;
  readonly ordered?: boolean;
  readonly options?: { readonly namespace?: string; readonly include_retired_files?: boolean };
}

export const fixture = (): MemoryCatalog => parseJson(readFileSync(FIXTURE, 'utf8')) as unknown as MemoryCatalog;

export type Ask = (
  mql: string,
  options: { namespace?: string; includeRetired?: boolean },
) => Promise<readonly Listed[]>;

export const idOf = (record: Listed): string => ('fid' in record ? String(record.fid) : didOf(record));

export async function listed<T>(items: AsyncIterable<T> | Promise<AsyncIterable<T>>): Promise<T[]> {
  const all: T[] = [];
  for await (const item of await items) all.push(item);
  return all;
}

/** Asks every recorded case of the fixture's catalog, and gives how many there are and those answered wrongly. */
export async function runCases(ask: Ask): Promise<{ cases: number; wrong: string[] }> {
  const lines = readFileSync(join(FOLDER, 'cases.jsonl'), 'utf8').trim().split('\n');
  const wrong: string[] = [];
  for (const { mql, kind, expect, count, ordered, options = {} } of lines.map((line): Case => JSON.parse(line))) {
    const answer = await ask(mql, { namespace: options.namespace, includeRetired: options.include_retired_files }).then(
      (records) => (count === undefined ? records.map(idOf)[ordered ? 'slice' : 'sort']().join() : records.length),
      (error) => (error instanceof MqlError && kind === 'error' ? 'an error' : String(error)),
    );
    const expected = kind === 'error' ? 'an error' : (count ?? (ordered ? expect : expect?.toSorted())?.join());
    if (answer !== expected) wrong.push(`${mql}\n  gives ${answer}\n  and not ${expected}`);
  }
  return { cases: lines.length, wrong };
}
