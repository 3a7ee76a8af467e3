import { jsonText, parseJson } from '@cadastre/core/json';
import type { Span } from '@cadastre/mql/error';
import { type Params, queryText } from '../router.ts';

export class RequestError extends Error {
  constructor(
    readonly reason: string,
    message: string,
    /** Of an MQL query: the place, and the message without the quoted query. */
    readonly span?: Span,
    readonly problem?: string,
  ) {
    super(message);
  }
}

export function reasonOf(error: unknown): string | undefined {
  return error instanceof RequestError ? error.reason : undefined;
}

/** Tells, as `unauthenticated`, that the server asked for a sign-in. */
export const refusals = new EventTarget();

export async function respond(url: string, init: RequestInit = {}): Promise<Response> {
  const response = await fetch(url, init).catch((error) => {
    if (init.signal?.aborted) throw error;
    throw new RequestError('unavailable', 'The server does not answer. Check that it is running, and try again.');
  });
  if (response.ok) return response;
  if (response.status === 401 && !url.startsWith('api/auth/')) refusals.dispatchEvent(new Event('unauthenticated'));
  const { error } = await response.json().catch(() => ({}));
  if (error?.message) throw new RequestError(error.reason, error.message, error.span, error.problem);
  throw new RequestError('unavailable', `${url.split('?')[0]} gave the status ${response.status}. Reload the page.`);
}

export function posting(body: object, signal?: AbortSignal): RequestInit {
  return { method: 'POST', headers: { 'content-type': 'application/json' }, body: jsonText(body), signal };
}

/** Read so that 64-bit integers stay exact. */
async function json<T>(response: Response): Promise<T> {
  return parseJson(await response.text()) as T;
}

export async function get<T>(path: string, params: object = {}, signal?: AbortSignal): Promise<T> {
  return json(await respond(`api/${path}${queryText(params as Params)}`, { signal }));
}

export async function post<T>(path: string, body: object, signal?: AbortSignal): Promise<T> {
  return json(await respond(`api/${path}`, posting(body, signal)));
}

export async function patch(path: string, params: Params, body: object): Promise<void> {
  await respond(`api/${path}${queryText(params)}`, { ...posting(body), method: 'PATCH' });
}

export async function remove(path: string, params: Params): Promise<void> {
  await respond(`api/${path}${queryText(params)}`, { method: 'DELETE' });
}
