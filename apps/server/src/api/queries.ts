import type { FastifyInstance, FastifyRequest } from 'fastify';
import { z } from 'zod';
import { READ, SCAN } from '../route-config.ts';
import type { Services } from '../services.ts';
import { documented, list, pageOfSchema, pageQuery, typed } from './common.ts';
import { detail, queryScope } from './inputs.ts';
import { documentedLines, sendLines } from './lines.ts';
import { bytes, dataset, file, json, namedQuery, text } from './records.ts';

const body = z.strictObject({ ...queryScope, ...detail });
const config = { ...SCAN, body: 'query' } as const;
const warnings = list(text);
const about = { kind: z.enum(['files', 'datasets', 'queries']), warnings };
const page = pageOfSchema(z.union([file, dataset, namedQuery])).extend({
  ...about,
  seed: z.int().optional().describe('Only if randomize needed one. Send it again to get the same files'),
  queriedKeys: list(text).optional().describe('With metadata: the keys that the query tests or sorts by'),
});
const summary = z.object({ count: z.int(), total_size: bytes, ...about });
const keys = z.object({ items: list(text), warnings });
const explanation = z.object({
  plan: text,
  statements: list(z.object({ sql: text, parameters: list(json) })),
  warnings,
});
const range = z.object({ count: z.int(), min: json, max: json });

export async function queryRoutes(scope: FastifyInstance, { registryFor, signalOf }: Services): Promise<void> {
  const app = typed(scope);
  const asked = <T extends { query: string }>({ query, ...options }: T, request: FastifyRequest) =>
    [query, { ...options, signal: signalOf(request) }] as const;
  app.post(
    '/api/query',
    { schema: { ...documented('MQL', 'A page of a result', page), body: body.extend(pageQuery) }, config },
    async (request) => registryFor(request).page(...asked(request.body, request)),
  );
  scope.post<{ Body: z.infer<typeof body> }>(
    '/api/query/stream',
    {
      schema: { ...documentedLines('MQL', 'A whole result', 'First {"kind","warnings"}, then a record a line.'), body },
      config,
    },
    async (request, reply) => {
      const result = await registryFor(request).query(...asked(request.body, request));
      await sendLines(reply, signalOf(request), result.bytes(), { kind: result.kind, warnings: result.warnings });
    },
  );
  app.post(
    '/api/query/count',
    { schema: { ...documented('MQL', 'Count a result', summary), body }, config },
    async (request) => registryFor(request).count(...asked(request.body, request)),
  );
  app.post(
    '/api/query/keys',
    { schema: { ...documented('MQL', 'The metadata keys in a result', keys), body }, config },
    async (request) => registryFor(request).keysIn(...asked(request.body, request)),
  );
  app.post(
    '/api/query/explain',
    { schema: { ...documented('MQL', 'How a query is understood and run', explanation), body }, config },
    async (request) => registryFor(request).explain(...asked(request.body, request)),
  );
  app.get(
    '/api/keys',
    {
      schema: {
        ...documented('MQL', 'List the metadata keys of files', pageOfSchema(text)),
        querystring: z.strictObject({ prefix: text.optional(), contains: text.optional(), ...pageQuery }),
      },
      config: READ,
    },
    async (request) => registryFor(request).keys.list(request.query),
  );
  app.get(
    '/api/key/range',
    {
      schema: { ...documented('MQL', "A key's range", range), querystring: z.strictObject({ key: text }) },
      config: SCAN,
    },
    async (request) => registryFor(request).keys.range(request.query.key, { signal: signalOf(request) }),
  );
  app.get(
    '/api/key/values',
    {
      schema: {
        ...documented('MQL', "List a key's values", pageOfSchema(json)),
        querystring: z.strictObject({ key: text, ...pageQuery }),
      },
      config: SCAN,
    },
    async (request) => {
      const { key, ...options } = request.query;
      return registryFor(request).keys.values(key, { ...options, signal: signalOf(request) });
    },
  );
}
