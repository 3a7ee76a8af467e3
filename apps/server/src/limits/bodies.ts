import { Readable } from 'node:stream';
import { promisify } from 'node:util';
import { gunzip } from 'node:zlib';
import { codeOf } from '@cadastre/core/errors';
import { RegistryError } from '@cadastre/registry/errors';
import { FairSemaphore } from '@cadastre/system/fair-semaphore';
import type { FastifyInstance, FastifyRequest } from 'fastify';
import { HttpError } from '../errors.ts';
import { secondsText } from '../requests.ts';
import type { Services } from '../services.ts';
import { type Limits, MB } from './quotas.ts';

/** The limit of a route that names none. It is also the least that a sender must send in `idleSeconds`. */
export const SMALL_BODY = 64 * 1024;
const MEGABYTES = { query: 4, record: 8, list: 16, batch: Infinity };
/** Below this, reading a body costs less than asking the registry first. */
const LARGE_BODY = MB;

const largestOf = ({ bodyMegabytes }: Limits): number => Math.ceil(bodyMegabytes * MB);

function tooLarge(limit: number, limits: Limits): HttpError {
  const size = limit < MB ? `${Math.round(limit / 1024)} kB` : `${Math.round(limit / MB)} MB`;
  const fix = limit === largestOf(limits) ? ', or raise server.limits.bodyMegabytes' : '';
  return new HttpError('too_large', `The body is too large. This route takes ${size}. Send less${fix}.`);
}

/** Any other fault is left for the route to report, in its own way. */
async function checkRights(request: FastifyRequest, { registryFor }: Services): Promise<void> {
  const dataset = request.routeOptions.config.dataset?.(request);
  if (typeof dataset !== 'string') return;
  try {
    await registryFor(request).files.declare([], { dataset, dryRun: true });
  } catch (error) {
    if (!(error instanceof RegistryError) || error.reason === 'forbidden') throw error;
  }
}

function received({ state, routeOptions }: FastifyRequest, payload: Readable, limits: Limits): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let [size, sizeBefore] = [0, 0];
    const settle = (error?: unknown): void => {
      clearTimeout(idle);
      payload.off('data', take).off('end', settle);
      state.signal.removeEventListener('abort', abort);
      if (error) reject(error);
      else resolve(Buffer.concat(chunks.splice(0)));
    };
    const abort = (): void => settle(state.signal.reason);
    const take = (chunk: Buffer): void => {
      size += chunk.length;
      try {
        if (size > routeOptions.bodyLimit) throw tooLarge(routeOptions.bodyLimit, limits);
        chunks.push(chunk);
        state.hold(chunk.length);
        state.quota?.checkBytes();
      } catch (error) {
        settle(error);
      }
      if (size - sizeBefore < SMALL_BODY) return;
      sizeBefore = size;
      idle.refresh();
    };
    const idle = setTimeout(() => {
      const message = `Less than 64 kB of the body came in ${secondsText(limits.idleSeconds)}. Send it again.`;
      settle(new HttpError('timeout', message, { connection: 'close' }));
    }, limits.idleSeconds * 1000);
    state.signal.addEventListener('abort', abort);
    payload.on('data', take).on('end', settle);
    if (state.signal.aborted) abort();
  });
}

async function unzipped(
  { headers, routeOptions, state }: FastifyRequest,
  sent: Buffer,
  limits: Limits,
): Promise<Buffer> {
  const encoding = headers['content-encoding']?.toLowerCase() ?? 'identity';
  if (encoding === 'identity') return sent;
  if (encoding !== 'gzip') throw new HttpError('invalid', 'Send the body as it is, or with Content-Encoding: gzip.');
  const body = await promisify(gunzip)(sent, { maxOutputLength: routeOptions.bodyLimit }).catch((error) => {
    if (codeOf(error) === 'ERR_BUFFER_TOO_LARGE') throw tooLarge(routeOptions.bodyLimit, limits);
    throw new HttpError('invalid', 'The body is not whole gzip data, though Content-Encoding says so. Send it again.');
  });
  state.hold(body.length);
  state.quota?.checkBytes();
  return body;
}

/** Gives each route its limit, and reads bodies so that no caller can fill memory or keep the one thread busy. */
export function limitBodies(app: FastifyInstance, services: Services): void {
  const { limits } = services.settings;
  const [checking, parsing] = [new FairSemaphore(Infinity, 1), new FairSemaphore(1, 1)];
  app.addHook('onRoute', (route) => {
    const kind = route.config?.body;
    route.bodyLimit ??= Math.min(kind ? MEGABYTES[kind] * MB : SMALL_BODY, largestOf(limits));
  });
  app.addHook('preParsing', async (request, _reply, payload) => {
    const { headers, method, routeOptions, state } = request;
    const isChunked = headers['transfer-encoding'] !== undefined;
    const declared = Number(headers['content-length'] ?? 0);
    if (method === 'GET' || method === 'HEAD' || !(isChunked || declared)) return payload;
    if (declared > routeOptions.bodyLimit) throw tooLarge(routeOptions.bodyLimit, limits);
    if (routeOptions.config.dataset && (isChunked || declared > LARGE_BODY)) {
      const release = await checking.take(state.quota, state.signal);
      await checkRights(request, services).finally(release);
    }
    const sent = await received(request, payload, limits);
    const body = routeOptions.config.gzip ? await unzipped(request, sent, limits) : sent;
    if (body.length > SMALL_BODY) {
      const release = await parsing.take(state.quota, state.signal);
      // The timer is late by as long as this body keeps the thread busy. The next one waits as long again.
      const began = performance.now();
      setTimeout(() => setTimeout(release, performance.now() - began), 1);
    }
    // Fastify compares this with Content-Length.
    return Object.assign(Readable.from(body), { receivedEncodedLength: sent.length });
  });
}
