import { at } from '@cadastre/core/collections';
import { grouped } from '@cadastre/core/text';
import { type Benchmark, faster, medians, msText, mustAgree, type Result, timeCall } from '../harness.ts';
import { Contender } from '../protocol/contender.ts';
import { CROWD, crowd, lookUpsBesideScans } from '../protocol/crowd.ts';
import { loadCatalog, Scratch } from '../protocol/loading.ts';
import { withOurServer } from '../protocol/ours.ts';
import { DATASETS, datasetOf } from '../registry/catalog.ts';
import { QUESTIONS, SCANS } from '../registry/questions.ts';

const SINGLES = 100;
const BATCH = { count: 3, files: 1000 };
const RESPONSIVE_MS = 100;

/** Cadastre's, then the peer's if there is one. */
type Times = readonly { readonly ms: number }[];

function compared(what: string, times: Times, atLeast: number): Result {
  const [ours, peer] = [at(times, 0), times[1]];
  return peer ? faster(what, ours, peer, atLeast) : { what, ours: msText(ours.ms), peer: '', figure: '', target: '' };
}

async function agreed<T>(what: string, rounds: number, runs: readonly (() => Promise<T>)[]): Promise<Times> {
  const samples = await medians(
    rounds,
    runs.map((run) => () => timeCall(run)),
  );
  for (const { value } of samples) mustAgree(what, at(samples, 0).value, value);
  return samples;
}

async function reading(servers: readonly Contender[], total: number): Promise<Result[]> {
  const results: Result[] = [];
  const scans: Times[] = [];
  for (const question of QUESTIONS) {
    const { name, mql } = question;
    const isScan = SCANS.includes(question);
    const times = await agreed(
      name,
      isScan ? 5 : 101,
      servers.map((server) => () => server.summary(mql)),
    );
    results.push(compared(`count of ${name}`, times, 1));
    if (isScan) scans.push(times);
  }
  const means = servers.map((_, i) => ({
    ms: scans.reduce((product, times) => product * at(times, i).ms, 1) ** (1 / scans.length),
  }));
  const streaming = `streaming ${grouped(Math.round(total / DATASETS.length))} files with metadata`;
  const streams = servers.map((server) => () => server.stream(`files from ${datasetOf('derived', 6)}`));
  return [
    ...results,
    compared('geometric mean of the first six', means, 10),
    compared(streaming, await agreed(streaming, 3, streams), 5),
  ];
}

function declaring(scratches: readonly Scratch[], requests: number, files: number): Promise<Times> {
  const round = (scratch: Scratch): Promise<{ ms: number }> => {
    const bodies = Array.from({ length: requests }, () => scratch.body(files));
    return timeCall(async () => {
      for (const body of bodies) mustAgree('files declared', (await scratch.declare(body)).length, files);
    });
  };
  return medians(
    3,
    scratches.map((scratch) => () => round(scratch)),
  );
}

async function inTurn<T, R>(items: readonly T[], action: (item: T) => Promise<R>): Promise<R[]> {
  const results: R[] = [];
  for (const item of items) results.push(await action(item));
  return results;
}

async function underLoad(scratches: readonly Scratch[], total: number): Promise<Result[]> {
  const beside = await inTurn(scratches, ({ server }) => lookUpsBesideScans(server, total));
  const crowds = await inTurn(scratches, (scratch) => crowd(scratch, total));
  for (const { errors } of crowds) if (errors.length) console.error(`The first error: ${errors[0]}`);
  const [ours = '', peer = ''] = crowds.map(
    ({ perSecond, errors }) => `${Math.round(perSecond)}/s, ${errors.length} errors`,
  );
  return [
    {
      ...compared('look-ups beside scans, 99th percentile', beside, 1),
      target: `< ${RESPONSIVE_MS} ms`,
      met: at(beside, 0).ms < RESPONSIVE_MS,
    },
    {
      ...compared(
        `${CROWD.clients} clients for ${CROWD.seconds} s`,
        crowds.map(({ perSecond }) => ({ ms: 1 / perSecond })),
        1,
      ),
      ours,
      peer,
      target: 'no error',
      met: at(crowds, 0).errors.length === 0,
    },
  ];
}

/** Times are of requests over HTTP. Without `--peer` there are only Cadastre's. */
const protocol: Benchmark = (folder, { peer, files: total = 1_000_000, database }) => {
  const token = process.env.CADASTRE_PEER_TOKEN ?? '';
  if (peer && !token)
    throw new Error('Set CADASTRE_PEER_TOKEN to a token of the peer: `metacat auth export URL` prints one.');
  return withOurServer(folder, database, async (ours) => {
    const servers = peer ? [ours, new Contender(peer, token)] : [ours];
    const scratches = await inTurn(servers, (server) => Scratch.on(server, total));
    for (const server of servers) await loadCatalog(server, total);
    return [
      ...(await reading(servers, total)),
      compared(`${SINGLES} single declarations`, await declaring(scratches, SINGLES, 1), 5),
      compared(
        `${BATCH.count} batches of ${grouped(BATCH.files)}`,
        await declaring(scratches, BATCH.count, BATCH.files),
        3,
      ),
      ...(await underLoad(scratches, total)),
    ];
  });
};

export default protocol;
