import { readFileSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { type Benchmark, BIN, mustAgree, PEERS, timeProcess } from '../harness.ts';

import { scanAnew, writeLake } from '../lakes.ts';

const find: Benchmark = async (folder) => {
  const pathOf = (i: number): string => `table_${String(i).padStart(5, '0')}/day=${i}`;
  await writeLake(folder, 10_000, pathOf);
  scanAnew(folder);
  // With every stamp changed, any asset that is verified has to have its file opened.
  for (let i = 0; i < 10_000; i++) utimesSync(join(folder, 'lake', pathOf(i), 'part-0.parquet'), 1, 1);
  const counter = pathToFileURL(join(PEERS, 'opened-files.mjs')).href;
  const { ms, stdout } = timeProcess(folder, ['--import', counter, BIN, 'find', 'day=9999', '--json']);
  mustAgree('the asset', JSON.parse(stdout).asset, 'table_09999');
  const { opened, engine } = JSON.parse(readFileSync(join(folder, 'opened-files.json'), 'utf8'));
  const figure = `${opened} opened${engine ? ', and DuckDB loaded' : ''}`;
  return [
    {
      what: 'find, the last of 10,000 assets: data files',
      ours: `${Math.round(ms)} ms`,
      peer: '',
      figure,
      target: '1',
      met: opened === 1 && !engine,
    },
  ];
};

export default find;
