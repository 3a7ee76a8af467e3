import { createHash } from 'node:crypto';
import { jsonText } from '@cadastre/core/json';
import { clipped, compareText, sameName } from '@cadastre/core/text';
import { NAMESPACE } from '@cadastre/iceberg/snippets';
import { servedIceberg } from '@cadastre/operations/served/iceberg';
import type { FastifyInstance, FastifyRequest } from 'fastify';
import { z } from 'zod';
import { typed } from '../api/common.ts';
import { audienceOf } from '../audience.ts';
import { bearerOf } from '../auth/callers.ts';
import { HttpError } from '../errors.ts';
import { configureRoutes } from '../route-config.ts';
import type { Services } from '../services.ts';
import { settingPath } from '../setting-files.ts';
import { IcebergError, sendIcebergError } from './errors.ts';

const NAMESPACES = '/iceberg/v1/namespaces';
const TABLES = `${NAMESPACES}/:namespace/tables`;
/** A parameter of the router may have only 100 characters, and some clients leave the slashes in a name as they are. */
const TABLE = `${TABLES}/*`;

const ENDPOINTS = [
  'GET /v1/{prefix}/namespaces',
  'GET /v1/{prefix}/namespaces/{namespace}',
  'HEAD /v1/{prefix}/namespaces/{namespace}',
  'GET /v1/{prefix}/namespaces/{namespace}/tables',
  'GET /v1/{prefix}/namespaces/{namespace}/tables/{table}',
  'HEAD /v1/{prefix}/namespaces/{namespace}/tables/{table}',
];

const USUAL_PAGE = 1000;

const paging = z.object({
  pageToken: z
    .string()
    .regex(/^([.][\w-]*)?$/, 'Give the next-page-token of the last page.')
    .optional(),
  pageSize: z.coerce.number().int().min(1).optional(),
});

/** A token is the last name that was given, so tables that come or go shift no page. With no token there is one page. */
function pageOf(names: readonly string[], { pageToken, pageSize = USUAL_PAGE }: z.infer<typeof paging>) {
  const last = pageToken ? Buffer.from(pageToken.slice(1), 'base64url').toString() : undefined;
  const rest = last === undefined ? names : names.filter((name) => compareText(name, last) > 0);
  const items = pageToken === undefined ? rest : rest.slice(0, pageSize);
  const next = items.length < rest.length ? `.${Buffer.from(items.at(-1) ?? '').toString('base64url')}` : null;
  return { items, next };
}

function requireNamespace(name: string): void {
  if (sameName(name, NAMESPACE)) return;
  const message = `There is no namespace "${clipped(name)}". All tables are in ${NAMESPACE}.`;
  throw new IcebergError(404, 'NoSuchNamespaceException', message);
}

const paramsOf = ({ params }: FastifyRequest) => params as { namespace: string; '*': string };

function requireMember(request: FastifyRequest, { settings }: Services): void {
  // PyIceberg sends this word when it has no token.
  if (request.caller.refused && bearerOf(request) !== 'None') throw request.caller.refused;
  if (audienceOf(request, settings) === 'member') return;
  const fix = 'Give your client the token that "cadastre login --print-token" prints.';
  throw new HttpError('unauthenticated', `Sign in to read from this catalog. ${fix}`);
}

/** The reading half of Iceberg's REST protocol. */
export async function icebergRoutes(app: FastifyInstance, services: Services): Promise<void> {
  const { workspace, settings } = services;
  const location = settings.iceberg && settingPath(workspace, 'iceberg.location', settings.iceberg.location);
  const tables = servedIceberg(workspace, location);
  const api = typed(app);
  configureRoutes(app, { access: 'read', ignoresBadToken: true });
  app.addHook('onRequest', async (request) => requireMember(request, services));
  app.setErrorHandler((error, _request, reply) => sendIcebergError(reply, error));
  // No body is looked at.
  app.removeAllContentTypeParsers();
  app.addContentTypeParser('*', { parseAs: 'buffer' }, async () => undefined);

  /** Java's client writes a space in a name as a plus. */
  async function tableIn(request: FastifyRequest): Promise<string> {
    const { namespace, '*': name } = paramsOf(request);
    if (!sameName(namespace, NAMESPACE))
      throw new HttpError('not_found', `There is no such table. All tables are in the namespace ${NAMESPACE}.`);
    return name.includes('+') && !(await tables.has(name)) ? name.replaceAll('+', ' ') : name;
  }

  api.get('/iceberg/v1/config', async () => ({ defaults: {}, overrides: {}, endpoints: ENDPOINTS }));

  api.get(
    NAMESPACES,
    { schema: { querystring: paging.extend({ parent: z.string().optional() }) } },
    async ({ query }) => {
      if (query.parent) requireNamespace(query.parent);
      const { items, next } = pageOf(query.parent ? [] : [NAMESPACE], query);
      return { namespaces: items.map((name) => [name]), 'next-page-token': next };
    },
  );

  api.head(`${NAMESPACES}/:namespace`, async (request, reply) => {
    requireNamespace(paramsOf(request).namespace);
    return reply.code(204).send();
  });

  api.get(`${NAMESPACES}/:namespace`, { exposeHeadRoute: false }, async (request) => {
    requireNamespace(paramsOf(request).namespace);
    return { namespace: [NAMESPACE], properties: {} };
  });

  api.get(TABLES, { schema: { querystring: paging } }, async (request) => {
    requireNamespace(paramsOf(request).namespace);
    const { items, next } = pageOf(await tables.names(), request.query);
    return { identifiers: items.map((name) => ({ namespace: [NAMESPACE], name })), 'next-page-token': next };
  });

  api.head(TABLE, async (request, reply) => reply.code((await tables.has(await tableIn(request))) ? 204 : 404).send());

  const loading = z.object({ snapshots: z.enum(['all', 'refs']).optional() });
  api.get(TABLE, { exposeHeadRoute: false, schema: { querystring: loading } }, async (request, reply) => {
    const { 'user-agent': client, 'if-none-match': known } = request.headers;
    const { metadata, location: file } = await tables.load(await tableIn(request), client, services.signalOf(request));
    const text = jsonText({ 'metadata-location': file, metadata, config: {} });
    const tag = `"${createHash('sha256').update(text).digest('base64url')}"`;
    reply.header('etag', tag);
    return known === tag ? reply.code(304).send() : reply.type('application/json').serializer(String).send(text);
  });

  api.route({
    method: ['GET', 'POST', 'PUT', 'PATCH', 'DELETE'],
    url: '/iceberg/*',
    async handler({ method, url }, reply) {
      // Older clients report every scan, and log a refusal each time.
      if (method === 'POST' && /\/tables\/[^/]+\/metrics$/.test(url)) return reply.code(204).send();
      const message =
        method === 'GET'
          ? 'This catalog does not support that operation. /iceberg/v1/config lists those that it does.'
          : 'This catalog is read-only. Write to the lake, or publish a product, and it serves the change.';
      throw new IcebergError(406, 'UnsupportedOperationException', message);
    },
  });
}
