import * as http from 'node:http';
import * as https from 'node:https';
import { text } from 'node:stream/consumers';
import { jsonText, parseJson } from '@cadastre/core/json';

export interface Answer {
  readonly status: number;
  readonly headers: http.IncomingHttpHeaders;
  readonly text: string;
  // biome-ignore lint/suspicious/noExplicitAny: tests look into whatever came
  readonly json: any;
}

export interface Sent extends https.RequestOptions {
  /** Text and bytes go as they are, and anything else as JSON. */
  readonly body?: unknown;
  readonly token?: string;
}

/** One request on a connection of its own, with any headers. It follows no redirect. */
export async function call(url: string, { body, token, ...options }: Sent = {}): Promise<Answer> {
  const content = body === undefined || typeof body === 'string' || Buffer.isBuffer(body) ? body : jsonText(body);
  const headers = {
    ...(content !== undefined && { 'content-type': 'application/json' }),
    ...(token && { authorization: `Bearer ${token}` }),
    ...options.headers,
  };
  const method = options.method ?? (content === undefined ? 'GET' : 'POST');
  const response = await new Promise<http.IncomingMessage>((resolve, reject) => {
    const { request } = url.startsWith('https:') ? https : http;
    request(url, { agent: false, ...options, method, headers }, resolve)
      .on('error', reject)
      .end(content);
  });
  const all = await text(response);
  return {
    status: response.statusCode ?? 0,
    headers: response.headers,
    text: all,
    get json() {
      return parseJson(all);
    },
  };
}
