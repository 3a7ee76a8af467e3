import { setTimeout as sleep } from 'node:timers/promises';
import { once } from '@cadastre/core/collections';
import { codeOf, messageOf, StorageError } from '@cadastre/core/errors';
import { parseJson } from '@cadastre/core/json';
import { clipped, grouped } from '@cadastre/core/text';
import { announced, waitLimit } from '@cadastre/system/wait';

export interface CatalogAddress {
  /** What comes before `/v1/config`. */
  readonly url: string;
  readonly warehouse?: string;
  /** The environment variable that holds the bearer token. */
  readonly tokenVariable?: string;
}

const TOKEN_VARIABLE = 'CADASTRE_ICEBERG_TOKEN';
const TIMEOUT_SECONDS = 60;
const PAUSES_MS = [250, 1000, 4000];
const MAX_ITEMS = 1_000_000;
const MAX_LEVELS = 32;

/** The catalog answered, and refused. */
class CatalogError extends StorageError {
  constructor(
    message: string,
    readonly status: number,
    readonly type = '',
  ) {
    super(message);
  }
}

// biome-ignore lint/suspicious/noExplicitAny: each caller checks the part of an answer that it uses
type Answer = any;

function answerOf(text: string): Answer {
  try {
    return parseJson(text);
  } catch {
    return undefined;
  }
}

const isNames = (value: unknown): value is string[] =>
  Array.isArray(value) && value.every((one) => typeof one === 'string');

/** The reading half of Iceberg's REST protocol. Every failure is a `StorageError`. */
export class RestCatalog {
  constructor(private readonly address: CatalogAddress) {}

  /** The namespaces directly below one, or with none given those at the top. */
  async namespacesIn(parent: readonly string[]): Promise<string[][]> {
    if (parent.length >= MAX_LEVELS)
      throw new StorageError(`its namespaces are nested past the limit of ${MAX_LEVELS} levels`);
    const query = parent.length ? { parent: parent.join((await this.config()).separator) } : undefined;
    const found = await this.pages('namespaces', 'namespaces', query).catch((error) => {
      // This is how a catalog without nested namespaces says so.
      if (query && error instanceof CatalogError && [400, 406, 501].includes(error.status)) return [];
      throw error;
    });
    if (!found.every(isNames)) throw this.unexpected('namespaces');
    // Others pass over the parameter, and give the top again.
    return found.filter((one) => one.length > parent.length && parent.every((level, i) => one[i] === level));
  }

  async tablesIn(namespace: readonly string[]): Promise<string[]> {
    const path = await this.tablesPath(namespace);
    const names = (await this.pages(path, 'identifiers')).map((one) => one?.name);
    if (!isNames(names)) throw this.unexpected(path);
    return names;
  }

  /** A table's current metadata and that file's location, or `undefined` if the catalog has no such table. */
  async load(
    namespace: readonly string[],
    name: string,
    snapshots: 'refs' | 'all',
  ): Promise<{ metadata: Answer; metadataLocation?: string } | undefined> {
    const path = `${await this.tablesPath(namespace)}/${encodeURIComponent(name)}`;
    try {
      const answer = await this.get((await this.config()).prefix + path, { snapshots });
      if (typeof answer.metadata?.location !== 'string') throw this.unexpected(path);
      return { metadata: answer.metadata, metadataLocation: answer['metadata-location'] ?? undefined };
    } catch (error) {
      // A proxy's 404 says nothing of the table.
      if (error instanceof CatalogError && /^NoSuch(Iceberg)?(Table|Namespace)/.test(error.type)) return undefined;
      throw error;
    }
  }

  /** A catalog may also give another `uri` and credentials for storage. Those are not taken, since the workspace does not name them. */
  private readonly config = once(async (): Promise<{ prefix: string; separator: string }> => {
    const { warehouse } = this.address;
    const { defaults, overrides } = await this.get('config', warehouse === undefined ? {} : { warehouse });
    const { prefix, 'namespace-separator': separator = '%1F' } = { ...defaults, ...overrides };
    return { prefix: prefix ? `${prefix}/` : '', separator: String(new URLSearchParams(`s=${separator}`).get('s')) };
  });

  private async tablesPath(namespace: readonly string[]): Promise<string> {
    return `namespaces/${encodeURIComponent(namespace.join((await this.config()).separator))}/tables`;
  }

  private async pages(path: string, member: string, query: Record<string, string> = {}): Promise<Answer[]> {
    const [items, tokens]: [Answer[], Set<string>] = [[], new Set()];
    for (let pageToken = ''; !tokens.has(pageToken); ) {
      tokens.add(pageToken);
      const page = await this.get((await this.config()).prefix + path, { ...query, ...(pageToken && { pageToken }) });
      if (!Array.isArray(page[member] ?? [])) break;
      for (const item of page[member] ?? []) items.push(item);
      if (items.length + tokens.size > MAX_ITEMS)
        throw new StorageError(
          `${this.address.url} lists more than the limit of ${grouped(MAX_ITEMS)} items in ${path}`,
        );
      pageToken = String(page['next-page-token'] ?? '');
      if (!pageToken) return items;
    }
    throw this.unexpected(path);
  }

  private unexpected(path: string): StorageError {
    return new StorageError(
      `${this.address.url} does not answer ${path} as an Iceberg REST catalog does. Give the URL that comes before /v1/config, or for a bucket its s3://, gs:// or az:// URL`,
    );
  }

  private token(): { variable: string; token?: string } {
    const { url, tokenVariable: variable = TOKEN_VARIABLE } = this.address;
    const token = process.env[variable]?.trim() || undefined;
    const { protocol, hostname } = new URL(url);
    if (token && protocol !== 'https:' && !/^(localhost|127(\.\d+){3}|\[::1\])$/.test(hostname))
      throw new StorageError(
        `${url} is not asked, since a token is sent only over https. Give an https URL, or unset ${variable}`,
      );
    if (token && /[^!-~]/.test(token))
      throw new StorageError(`${variable} is no bearer token. Set it to the token alone`);
    return { variable, token };
  }

  private async request(target: string, token: string | undefined): Promise<{ status: number; text: string }> {
    for (let attempt = 0; ; attempt++) {
      const pause = PAUSES_MS[attempt];
      try {
        const headers = { accept: 'application/json', ...(token && { authorization: `Bearer ${token}` }) };
        const signal = AbortSignal.timeout(waitLimit(TIMEOUT_SECONDS) * 1000);
        // A redirect would lead to a place that the workspace does not name.
        const response = await announced('the Iceberg catalog', fetch(target, { headers, signal, redirect: 'manual' }));
        const text = await response.text();
        if (!pause || ![429, 500, 502, 503, 504].includes(response.status)) return { status: response.status, text };
      } catch (error) {
        const cause = (error as Error).cause ?? error;
        if (!pause || !['ECONNRESET', 'UND_ERR_SOCKET'].includes(codeOf(cause) ?? ''))
          throw new StorageError(
            `${this.address.url} cannot be reached: ${messageOf(cause) || codeOf(cause)}. Check the URL and the network`,
          );
      }
      await sleep(pause);
    }
  }

  private async get(path: string, query: Record<string, string>): Promise<Answer> {
    const { variable, token } = this.token();
    const search = String(new URLSearchParams(query)).replaceAll('+', '%20');
    const { status, text } = await this.request(`${this.address.url}/v1/${path}${search && `?${search}`}`, token);
    const answer = answerOf(text);
    if (status === 200 && typeof answer === 'object' && answer !== null) return answer;
    const { message = '', type } = answer?.error ?? {};
    const isAboutToken = [401, 403, 419].includes(status);
    if (!type && !isAboutToken && status < 500 && (status === 200 || path === 'config')) throw this.unexpected(path);
    const said = clipped(token ? String(message).replaceAll(token, '…') : String(message), 200).replace(/\.$/, '');
    const check =
      path === 'config' && status < 500 ? 'Check the URL and --warehouse' : 'Try again, or ask who runs the catalog';
    const fix = isAboutToken ? `${token ? 'Check the token in' : 'Put a bearer token in'} ${variable}` : check;
    throw new CatalogError(
      `${this.address.url} answers ${status} for ${path}${said && ` (${said})`}. ${fix}`,
      status,
      type && String(type),
    );
  }
}
