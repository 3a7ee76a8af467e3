import { createWriteStream, mkdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { BIN, type Sample, timeProcess } from '../harness.ts';
import { catalogFile } from './catalog.ts';

export async function writeCatalog(path: string, total: number): Promise<string> {
  function* text(): Generator<string> {
    for (let first = 0; first < total; first += 1000) {
      yield Array.from(
        { length: Math.min(1000, total - first) },
        (_, i) => `${JSON.stringify(catalogFile(first + i, total))}\n`,
      ).join('');
    }
  }
  await pipeline(text, createWriteStream(path));
  return path;
}

/** Runs `cadastre import` as a whole process in a new workspace, on PostgreSQL if there is an address. */
export function timeImport(root: string, input: string, database?: string): Sample {
  mkdirSync(root, { recursive: true });
  writeFileSync(join(root, 'cadastre.yaml'), JSON.stringify({ database }));
  return timeProcess(root, [BIN, 'import', input, '--json']);
}

export const diskBytes = (root: string): number => statSync(join(root, '.cadastre/registry.duckdb')).size;
