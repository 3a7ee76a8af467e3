import { execFileSync } from 'node:child_process';
import { existsSync, linkSync, mkdirSync, readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Catalog } from '@cadastre/catalog/catalog';
import { at } from '@cadastre/core/collections';
import { withEngine } from '@cadastre/lake/query/engine';
import { planQuery } from '@cadastre/sql/plan';
import { PYTHON_ENV, pythonWith } from '@cadastre/testing/writers';
import { Workspace } from '@cadastre/workspace/workspace';
import {
  type Benchmark,
  BIN,
  faster,
  medians,
  mustAgree,
  PEERS,
  type Result,
  timeCall,
  timeProcess,
} from '../harness.ts';
import { scanAnew } from '../lakes.ts';

const PEER_OF = { iceberg: ['pyiceberg', 'PyIceberg'], delta: ['deltalake', 'delta-rs'] } as const;
const QUERY = 'SELECT sum(amount) FROM events WHERE day = 42 AND shop = 7';

/** The same data files, without the table's metadata. */
function linkPlain(table: string, plain: string): void {
  for (const path of readdirSync(table, { recursive: true, encoding: 'utf8' })) {
    if (!path.includes('=') || !path.endsWith('.parquet')) continue;
    const target = join(plain, 'lake/events', path.replace(/^data./, ''));
    mkdirSync(dirname(target), { recursive: true });
    linkSync(join(table, path), target);
  }
}

async function compare(root: string, format: keyof typeof PEER_OF): Promise<Result[]> {
  const [[library, peer], folder, plain] = [PEER_OF[format], join(root, format), join(root, `${format}-plain`)];
  const python = await pythonWith(library);
  const runPeer = async (action: string): Promise<string> =>
    execFileSync(python, [join(PEERS, 'table_formats.py'), format, action, folder], {
      encoding: 'utf8',
      env: { ...process.env, ...PYTHON_ENV },
    });
  if (!existsSync(plain)) {
    mkdirSync(folder, { recursive: true });
    await runPeer('write');
    linkPlain(join(folder, 'lake/events'), plain);
  }
  const [scan, plainScan] = await medians(7, [() => scanAnew(folder), () => scanAnew(plain)]);
  const sizeOf = ({ stdout }: { stdout: string }): number[] => [
    JSON.parse(stdout).catalogued,
    JSON.parse(stdout).assets[0].rows,
  ];
  mustAgree('files and rows', sizeOf(scan), sizeOf(plainScan));

  const [command, script] = await medians(7, [
    () => timeProcess(folder, [BIN, 'sql', QUERY, '--explain', '--json']),
    () => timeCall(() => runPeer('plan')),
  ]);
  const open = (): Catalog => new Catalog(new Workspace(folder));
  const kept = open();
  const [opened, loaded] = await withEngine((engine) =>
    medians(15, [
      () => timeCall(() => planQuery(open(), engine, QUERY, {})),
      () => timeCall(() => planQuery(kept, engine, QUERY, {})),
    ]),
  );
  const { files } = at(at(opened.value.tables, 0).assets, 0);
  const nameOf = (path: string): string => path.slice(path.lastIndexOf('/') + 1);
  mustAgree(
    'planned files',
    files.map(({ path }) => nameOf(path)),
    JSON.parse(script.value).files.map(nameOf),
  );
  const theirs = JSON.parse(await runPeer('time'));
  return [
    faster(`${format}: scan, against the same files as a plain lake`, scan, plainScan, 1),
    faster(`plan one partition, against ${peer}`, command, script, 2),
    faster('the same in a running process, opening the table', opened, { ms: theirs.opened }, 2),
    faster('the same with the table loaded, looking for a new commit', loaded, { ms: theirs.loaded }, 2),
  ];
}

const tableFormats: Benchmark = async (folder) => [
  ...(await compare(folder, 'iceberg')),
  ...(await compare(folder, 'delta')),
];

export default tableFormats;
