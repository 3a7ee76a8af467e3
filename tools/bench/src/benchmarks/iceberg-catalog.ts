import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { PYTHON_ENV, pythonWith } from '@cadastre/testing/writers';
import { type Benchmark, BIN, faster, mustAgree, PEERS, type Result, untargeted, within } from '../harness.ts';
import { partitionOf, scanAnew, writeLake } from '../lakes.ts';

const FILES = 10_000;

/** Discovery costs more for each folder, so both a deep lake and a shallow one are timed. */
const LAKES = [
  { title: 'a folder for each file', pathOf: partitionOf, shard: ['7'] },
  { title: '100 folders', pathOf: (i: number) => `events/day=${Math.floor(i / 100)}`, shard: [] },
];

async function compare(folder: string, { title, pathOf, shard }: (typeof LAKES)[number]): Promise<Result[]> {
  await writeLake(folder, FILES, pathOf, (i) => `part-${i % 100}.parquet`);
  scanAnew(folder);
  const python = await pythonWith('pyiceberg');
  const server = spawn(process.execPath, [BIN, 'serve', '--port', '0', '--json'], {
    cwd: folder,
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  try {
    const { url } = JSON.parse(String((await once(server.stdout, 'data'))[0]));
    const script = [join(PEERS, 'iceberg_catalog.py'), `${url}/iceberg`, join(folder, 'lake/events'), ...shard];
    const printed = execFileSync(python, script, { encoding: 'utf8', env: { ...process.env, ...PYTHON_ENV } });
    const { first, listed, planned, discovered, direct, files } = JSON.parse(printed);
    for (const theirs of files.slice(1)) mustAgree('planned files', files[0], theirs);
    const against = (what: string, ms: number): Result => faster(what, { ms }, { ms: discovered }, 1);
    return [
      against(`${title}: load and plan in PyIceberg, against pyarrow's discovery`, planned),
      against('the same when the server lists the table again', listed),
      untargeted(against('the first time, which writes the metadata', first)),
      untargeted(
        within("load and plan, against pyarrow given the partition's own path", { ms: planned }, { ms: direct }, 1),
      ),
    ];
  } finally {
    server.kill();
    await once(server, 'exit');
  }
}

const icebergCatalog: Benchmark = async (folder) => {
  const results: Result[] = [];
  for (const [i, lake] of LAKES.entries()) results.push(...(await compare(join(folder, String(i)), lake)));
  return results;
};

export default icebergCatalog;
