import { setTimeout as sleep } from 'node:timers/promises';
import { startRelay } from '@cadastre/testing/relay';
import { type S3Server, startS3 } from '@cadastre/testing/s3';
import { timeCall } from './harness.ts';

const LATENCY_MS = 50;

export interface Traffic {
  readonly requests: number;
  readonly bytes: number;
}

/** SeaweedFS behind a relay that delays and counts every request. Its own client goes around the relay. */
export interface SlowStore extends S3Server {
  readonly endpoint: string;
  measured<T>(work: () => Promise<T>): Promise<Traffic & { ms: number; value: T }>;
}

/** Points this process and its children at the store. */
export async function withSlowStore<T>(action: (store: SlowStore) => Promise<T>): Promise<T> {
  const server = await startS3();
  let [requests, bytes] = [0, 0];
  const relay = await startRelay(server.port, async (_, pass) => {
    await sleep(LATENCY_MS);
    const reply = await pass();
    requests++;
    bytes += reply.body?.length ?? 0;
    return reply;
  });
  const { endpoint } = relay;
  const before = { ...process.env };
  Object.assign(process.env, server.env, { AWS_ENDPOINT_URL: endpoint, AWS_ENDPOINT_URL_S3: endpoint });
  const measured: SlowStore['measured'] = async (work) => {
    [requests, bytes] = [0, 0];
    return { ...(await timeCall(work)), requests, bytes };
  };
  try {
    return await action({ ...server, endpoint, measured });
  } finally {
    for (const name of Object.keys(server.env)) delete process.env[name];
    Object.assign(process.env, before);
    relay.stop();
    await server.stop();
  }
}
