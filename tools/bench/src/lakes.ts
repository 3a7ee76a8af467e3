import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { at } from '@cadastre/core/collections';
import { withEngine } from '@cadastre/lake/query/engine';
import { literal } from '@cadastre/lake/query/quote';
import { BIN, type Sample, timeProcess } from './harness.ts';

/** DuckDB expands a pattern of the lake's own depth faster than one with two stars. */
export const EVERY_FILE = 'lake/events/*/*/*.parquet';
export const ONE_PARTITION = 'lake/events/day=7/shard=42/*.parquet';
export const question = (table: string): string =>
  `SELECT count(*) AS n, sum(id) AS total FROM ${table} WHERE day = 7 AND shard = 42`;

/** Writes files of five columns. They are copies of a hundred different ones. */
export async function writeLake(
  folder: string,
  files: number,
  pathOf: (i: number) => string,
  nameOf = (_i: number): string => 'part-0.parquet',
  rows = 1000,
): Promise<void> {
  const contents = await withEngine(async (engine) => {
    const all: Buffer[] = [];
    for (let i = 0; i < 100; i++) {
      const path = engine.scratchPath();
      await engine.run(`COPY (SELECT ${i * 1000} + range AS id, 'u' || hash(id) % 50 AS who, (hash(id, 1) % 400) / 4 AS amount,
        TIMESTAMP '2024-01-01' + to_seconds(id) AS seen, id % 3 = 0 AS flag FROM range(${rows})) TO ${literal(path)} (FORMAT parquet)`);
      all.push(readFileSync(path));
    }
    return all;
  });
  for (let i = 0; i < files; i++) {
    const path = join(folder, 'lake', pathOf(i), nameOf(i));
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, at(contents, i % 100));
  }
}

export const partitionOf = (i: number): string => `events/day=${Math.floor(i / 100)}/shard=${i % 100}`;

/** A workspace below `folder` with a lake of so many files, each in a partition of its own. A kept one is used again. */
export async function lakeOf(folder: string, files: number, rows?: number): Promise<string> {
  const own = join(folder, String(files));
  if (!existsSync(join(own, 'lake', partitionOf(files - 1)))) await writeLake(own, files, partitionOf, undefined, rows);
  return own;
}

export function scanAnew(folder: string): Sample {
  for (const name of ['.cadastre', 'cadastre.yaml']) rmSync(join(folder, name), { recursive: true, force: true });
  return timeProcess(folder, [BIN, 'scan', 'lake', '--json']);
}
export const drift = (folder: string): Sample => timeProcess(folder, [BIN, 'drift']);
export const query = (folder: string, ...options: string[]): Sample =>
  timeProcess(folder, [BIN, 'sql', question('events'), '--json', ...options]);
