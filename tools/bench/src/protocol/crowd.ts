import { at } from '@cadastre/core/collections';
import { messageOf } from '@cadastre/core/errors';
import { mustAgree, timeCall } from '../harness.ts';
import { datasetOf, FILES_IN_A_RUN, FIRST_RUN, fidOf } from '../registry/catalog.ts';
import { SCANS } from '../registry/questions.ts';
import type { Contender } from './contender.ts';
import type { Scratch } from './loading.ts';

export const CROWD = { clients: 50, seconds: 15 };
const BESIDE_SECONDS = 10;
/** A prime, which spreads look-ups over the catalog. */
const STRIDE = 7919;

/** Repeats each action, all side by side, until the time is up. */
async function during(seconds: number, actions: readonly (() => Promise<unknown>)[]): Promise<void> {
  const end = performance.now() + seconds * 1000;
  await Promise.all(
    actions.map(async (action) => {
      while (performance.now() < end) await action();
    }),
  );
}

/** Of each 50 requests 34 look up a file, 5 list a run, 5 declare a file, 5 change one, and 1 is a scan. */
export async function crowd(scratch: Scratch, total: number): Promise<{ perSecond: number; errors: string[] }> {
  const { server } = scratch;
  const own = await scratch.declare(scratch.body(CROWD.clients));
  const errors: string[] = [];
  let requests = 0;
  async function request(n: number, fid: string): Promise<unknown> {
    const i = (n * STRIDE) % total;
    if (n % 50 === 0) return server.summary(at(SCANS, (n / 50) % SCANS.length).mql);
    if (n % 10 === 1) return scratch.declare(scratch.body(1));
    if (n % 10 === 4) return server.json('update_file', { fid, metadata: { 'bench.turn': n } });
    if (n % 10 !== 7) return server.lookUp(fidOf(i));
    const run = FIRST_RUN + (i % Math.floor(total / FILES_IN_A_RUN));
    return mustAgree(
      'the files of a run',
      await server.stream(`files where core.runs[any] = ${run}`, true),
      FILES_IN_A_RUN,
    );
  }
  const clients = own.map(
    ({ fid }) =>
      () =>
        request(requests++, fid).catch((error) => errors.push(messageOf(error))),
  );
  const { ms } = await timeCall(() => during(CROWD.seconds, clients));
  const stored = await scratch.count();
  if (stored !== scratch.declared) errors.push(`${scratch.declared} files were acknowledged, and ${stored} are there.`);
  return { perSecond: (requests * 1000) / ms, errors };
}

/** The 99th percentile of look-ups, while one client scans without a pause and another streams a dataset. */
export async function lookUpsBesideScans(server: Contender, total: number): Promise<{ ms: number }> {
  const times: number[] = [];
  await during(BESIDE_SECONDS, [
    () => server.summary('files where name ~ "(hd|vd)-[a-z]+_.*run[0-9]*7_" - parents(files)'),
    () => server.stream(`files from ${datasetOf('raw', 5)}`, true),
    async () => times.push((await timeCall(() => server.lookUp(fidOf((times.length * STRIDE) % total)))).ms),
  ]);
  times.sort((a, b) => a - b);
  return { ms: at(times, Math.floor(times.length * 0.99)) };
}
