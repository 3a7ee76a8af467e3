import { setTimeout as sleep } from 'node:timers/promises';
import type { Value } from '@cadastre/contract/values';
import { at } from '@cadastre/core/collections';
import { codeOf, StorageError } from '@cadastre/core/errors';
import { parseJson } from '@cadastre/core/json';
import { BasicAuth, Trino } from 'trino-client';
import { type QueryFailure, queryFailure, requestFailure, statusOf } from './failures.ts';
import { cancelOnInterrupt } from './interrupts.ts';
import type { TrinoSettings } from './settings.ts';
import { type Signature, textValues } from './values.ts';

const REQUEST_MS = 60_000;
const CANCEL_MS = 3000;
/** How long a busy or briefly absent coordinator is asked again. */
const RETRY_MS = 20_000;

export interface Page {
  readonly columns: readonly { readonly name: string; readonly typeSignature: Signature }[];
  readonly rows: readonly (readonly unknown[])[];
}

interface Reply {
  readonly id?: string;
  readonly nextUri?: string;
  readonly columns?: Page['columns'];
  readonly data?: Page['rows'];
  readonly error?: QueryFailure;
}

/**
 * The library's requests. Its iterator has no retries, misses an error in the first reply and rounds 64-bit integers,
 * so the pages are followed here.
 */
interface Transport {
  request(config: object): Promise<unknown>;
}

function parsed(text: string): unknown {
  try {
    // The exact parser is slower, and needed only for a number of 16 digits or more.
    return /[[,:]-?\d{16}/.test(text) ? parseJson(text) : JSON.parse(text);
  } catch {
    return text;
  }
}

/** Runs statements by Trino's client protocol. */
export class TrinoClient {
  private readonly transport: Transport;

  constructor(readonly settings: TrinoSettings) {
    const { url, catalog, schema, user, password, token, ca } = settings;
    const trino = Trino.create({
      server: url,
      source: 'cadastre',
      catalog,
      schema,
      auth: password ? new BasicAuth(user, password) : undefined,
      ssl: ca ? { ca } : undefined,
      session: { [`${catalog}.timestamp_precision`]: 'NANOSECONDS' },
      extraHeaders: {
        'X-Trino-User': user,
        'X-Trino-Time-Zone': 'UTC',
        // Without this, times are rounded to milliseconds.
        'X-Trino-Client-Capabilities': 'PARAMETRIC_DATETIME',
        ...(token && { Authorization: `Bearer ${token}` }),
      },
    });
    this.transport = (trino as unknown as { client: Transport }).client;
  }

  /** A result in pages, the first as soon as its columns are known. A query whose reader leaves early is cancelled. */
  async *pages(sql: string): AsyncGenerator<Page> {
    let next: string | undefined;
    let cancelling: Promise<unknown> | undefined;
    const cancel = async (): Promise<unknown> => {
      if (next)
        cancelling ??= this.transport
          .request({ method: 'DELETE', url: next, timeout: CANCEL_MS, maxRedirects: 0 })
          .catch(() => {});
      return cancelling;
    };
    const ended = cancelOnInterrupt(cancel);
    try {
      const headers = { 'Content-Type': 'text/plain; charset=utf-8' };
      let reply = await this.request({ method: 'POST', url: '/v1/statement', data: Buffer.from(sql), headers });
      for (let isFirst = true; ; reply = await this.request({ method: 'GET', url: next })) {
        next = reply.nextUri && this.followed(reply.nextUri);
        if (reply.error) throw queryFailure(reply.error);
        if (reply.columns && (isFirst || reply.data?.length)) {
          isFirst = false;
          yield { columns: reply.columns, rows: reply.data ?? [] };
        }
        if (cancelling) throw new StorageError('The query was cancelled, and its result is incomplete.');
        if (!next) return;
      }
    } finally {
      await cancel();
      ended();
    }
  }

  /** Rows in batches, with each value formatted as DuckDB casts it to text. */
  async *batches(sql: string): AsyncGenerator<Value[][]> {
    for await (const { columns, rows } of this.pages(sql)) {
      const formatters = columns.map(({ typeSignature }) => textValues(typeSignature));
      yield rows.map((row) => row.map((value, i) => at(formatters, i)(value)));
    }
  }

  async texts(sql: string): Promise<Value[][]> {
    const all: Value[][] = [];
    for await (const rows of this.batches(sql)) for (const row of rows) all.push(row);
    return all;
  }

  /** A gateway may hand a query on to another host, but credentials never follow it out of https. */
  private followed(uri: string): string {
    const { url, password, token } = this.settings;
    if (!(password || token) || /^https:/i.test(uri)) return uri;
    throw new StorageError(
      `Trino at ${url} sends its results over plain http. If it is behind a proxy, set http-server.process-forwarded=true there.`,
    );
  }

  private async request(config: { method: string; url?: string; data?: Buffer; headers?: object }): Promise<Reply> {
    const { url } = this.settings;
    for (let [pause, end] = [50, Date.now() + RETRY_MS]; ; pause = Math.min(2 * pause, 2000)) {
      let reply: Reply | undefined;
      try {
        reply = (await this.transport.request({
          ...config,
          timeout: REQUEST_MS,
          maxRedirects: 0,
          transformResponse: parsed,
        })) as Reply;
      } catch (error) {
        const status = statusOf(error);
        // A page can be asked for again, and a statement does not start before its first page is.
        const isCut = !status && (config.method === 'GET' || codeOf(error) === 'ECONNRESET');
        if (!(isCut || [429, 502, 503, 504].includes(status ?? 0)) || Date.now() > end)
          throw requestFailure(url, error);
        const asked = (error as { response?: { headers: Record<string, string> } }).response?.headers['retry-after'];
        await sleep(Math.min(Number(asked) * 1000 || pause, RETRY_MS));
        continue;
      }
      if (typeof reply?.id === 'string') return reply;
      throw new StorageError(`${url} does not answer as Trino does. Check trino.url.`);
    }
  }
}
