import { at } from '@cadastre/core/collections';
import { grouped } from '@cadastre/core/text';
import { type Benchmark, faster, medians, msText, mustAgree, type Result, timeCall } from '../harness.ts';
import { Contender } from '../protocol/contender.ts';
import { CROWD, crowd, lookUpsBesideScans } from '../protocol/crowd.ts';
import { loadCatalog, Scratch } from '../protocol/loading.ts';
import { withOurServer } from '../protocol/ours.ts';
import { DATASETS, datasetOf, fidOf } from '../registry/catalog.ts';
import { LOOK_UPS, SCANS } from '../registry/questions.ts';

const SINGLES = 100;
const BATCH = { count: 3, files: 1000 };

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

/** A result for each of the six scans, which must not be slower than the peer, and one for their geometric mean. */
async function sixScans(what: string, atLeast: number, time: (mql: string) => Promise<Times>): Promise<Result[]> {
  const scans = await inTurn(SCANS, ({ mql }) => time(mql));
  const means = at(scans, 0).map((_, i) => ({
    ms: scans.reduce((product, times) => product * at(times, i).ms, 1) ** (1 / scans.length),
  }));
  return [
    ...SCANS.map(({ name }, i) => compared(`${what} of ${name}`, at(scans, i), 1)),
    compared(`${what}: geometric mean of the six`, means, atLeast),
  ];
}

async function reading(servers: readonly Contender[], total: number): Promise<Result[]> {
  const each = <T>(what: string, rounds: number, run: (server: Contender) => Promise<T>): Promise<Times> =>
    agreed(
      what,
      rounds,
      servers.map((server) => () => run(server)),
    );
  const counts = (mql: string, rounds: number): Promise<Times> => each(mql, rounds, (server) => server.summary(mql));
  async function files(mql: string, withMetadata: boolean): Promise<Times> {
    const digests = await inTurn(servers, (server) => server.digest(mql, withMetadata));
    for (const digest of digests) mustAgree(mql, at(digests, 0), digest);
    return each(mql, 3, (server) => server.stream(mql, withMetadata));
  }
  const streaming = `streaming ${grouped(Math.round(total / DATASETS.length))} files with metadata`;
  return [
    ...(await sixScans('count', 50, (mql) => counts(mql, 9))),
    ...(await sixScans('files', 10, (mql) => files(mql, false))),
    ...(await inTurn(LOOK_UPS, async ({ name, mql }) => compared(`count of ${name}`, await counts(mql, 101), 1))),
    compared("one file's record", await each('a record', 101, (server) => server.lookUp(fidOf(54_321))), 1),
    compared(streaming, await files(`files from ${datasetOf('derived', 6)}`, true), 10),
  ];
}

const countAll = async (scratch: Scratch): Promise<void> =>
  mustAgree('files in the dataset', await scratch.count(), scratch.declared);

/** What follows each declaration, given the last file of it. A read must see that file. */
const AFTER_EACH: Readonly<Record<string, (scratch: Scratch, fid: string) => Promise<void>>> = {
  '': async () => {},
  ', each then looked up': ({ server }, fid) => server.lookUp(fid),
  ', each then counted': countAll,
};

/** A round ends with a query that needs all its files, so a server gains nothing by putting work off. */
function declaring(scratches: readonly Scratch[], what: string, requests: number, files: number): Promise<Result[]> {
  return inTurn(Object.entries(AFTER_EACH), async ([after, read]) => {
    const round = (scratch: Scratch): Promise<{ ms: number }> => {
      const bodies = Array.from({ length: requests }, () => scratch.body(files));
      return timeCall(async () => {
        for (const body of bodies) await read(scratch, at(await scratch.declare(body), files - 1).fid);
        await countAll(scratch);
      });
    };
    const rounds = scratches.map((scratch) => () => round(scratch));
    return compared(`${what}${after}`, await medians(3, rounds), 10);
  });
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
    compared('look-ups beside scans, 99th percentile', beside, 1),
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
      ...(await declaring(scratches, `${SINGLES} single declarations`, SINGLES, 1)),
      ...(await declaring(scratches, `${BATCH.count} batches of ${grouped(BATCH.files)}`, BATCH.count, BATCH.files)),
      ...(await underLoad(scratches, total)),
    ];
  });
};

export default protocol;
