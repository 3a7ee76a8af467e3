import { parentPort } from 'node:worker_threads';
import type { FileRecord, FileSchema } from '@cadastre/contract/survey';
import { DiskStorage } from '@cadastre/storage/disk/disk';
import { Walk } from '@cadastre/storage/disk/walk';
import { headOf } from '../file-index/segment-text.ts';
import { packedStats } from '../file-index/stats-block.ts';
import { readParquet } from '../files/parquet/parquet.ts';
import { schemaNumbering } from '../files/reading.ts';

// Long lists go back as JSON, which passes between threads several times faster than objects do.

const tasks = {
  list({ location, folders, budget }: { location: string; folders: readonly string[]; budget: number }) {
    const { files, passed, errors, left } = new Walk(location, budget).from(folders);
    return JSON.stringify({ files, passed, errors, left });
  },

  /** A file that cannot be read is left out. */
  async footers({ location, paths, sizes }: { location: string; paths: readonly string[]; sizes: readonly number[] }) {
    const storage = new DiskStorage(location);
    const [schemas, files]: [FileSchema[], FileRecord[]] = [[], []];
    const numberOf = schemaNumbering(schemas);
    for (const [i, path] of paths.entries()) {
      const bytes = sizes[i] as number;
      const reading = await readParquet(storage, { path, bytes }).catch(() => undefined);
      if (!reading) continue;
      const { rows, stats, leaves, coverage } = reading;
      files.push({ path, bytes, rows, schema: numberOf(reading.schema), partition: [], stats, leaves, coverage });
    }
    return { head: JSON.stringify(headOf(files).head), schemas, stats: packedStats(files) };
  },
};

export type Tasks = typeof tasks;

let last: Promise<unknown> = Promise.resolve();
parentPort?.on('message', ([name, task]: [keyof Tasks, never]) => {
  // Answers go back in the order of their tasks.
  last = last.then(async () => parentPort?.postMessage(await tasks[name](task)));
});
parentPort?.postMessage('ready');
