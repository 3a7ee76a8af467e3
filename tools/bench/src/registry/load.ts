import { createWriteStream, existsSync, mkdirSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { BIN, type Sample, timeProcess } from '../harness.ts';
import { catalogFile } from './catalog.ts';

/** One that an earlier run left is used again. */
export async function writeCatalog(folder: string, total: number): Promise<string> {
  const path = join(folder, `catalog-${total}.jsonl`);
  if (existsSync(path)) return path;
  function* text(): Generator<string> {
    for (let first = 0; first < total; first += 1000) {
      yield Array.from(
        { length: Math.min(1000, total - first) },
        (_, i) => `${JSON.stringify(catalogFile(first + i, total))}\n`,
      ).join('');
    }
  }
  await pipeline(text, createWriteStream(`${path}.part`));
  renameSync(`${path}.part`, path);
  return path;
}

/** Runs `cadastre import` as a whole process in a new workspace, on PostgreSQL if there is an address. */
export function timeImport(root: string, input: string, database?: string): Sample {
  rmSync(root, { recursive: true, force: true });
  mkdirSync(root, { recursive: true });
  writeFileSync(join(root, 'cadastre.yaml'), JSON.stringify({ database }));
  return timeProcess(root, [BIN, 'import', input, '--json']);
}

export const diskBytes = (root: string): number => statSync(join(root, '.cadastre/registry.duckdb')).size;
