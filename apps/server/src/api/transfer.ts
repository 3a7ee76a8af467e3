import type { FastifyInstance } from 'fastify';
import { z } from 'zod';
import type { Services } from '../services.ts';
import { documented, typed } from './common.ts';
import { documentedLines, sendLines } from './lines.ts';
import { list, text } from './records.ts';

const source = text.describe('Names the input and its content, so that an import can resume');
const batch = z.strictObject({
  source,
  position: z.int().min(0).describe('How many records come before these'),
  lines: list(text).describe('Records, as the export writes them'),
  last: z.boolean(),
  asIs: z.boolean().optional().describe('Take any names, and do not check against rules'),
  namespace: text.optional().describe('For files that name none'),
});
const outcome = z.object({ added: z.record(text, z.int()), present: z.int(), warnings: list(text) });

export async function transferRoutes(app: FastifyInstance, { registryFor, signalOf, tokens }: Services): Promise<void> {
  app.get(
    '/api/export',
    {
      schema: documentedLines('transfer', 'The whole registry (admins)', 'A record a line.'),
      config: { untimed: true },
    },
    async (request, reply) => {
      const signal = signalOf(request);
      await sendLines(reply, signal, registryFor(request).transfer.export({ signal }));
    },
  );
  typed(app).get(
    '/api/import',
    {
      schema: {
        ...documented('transfer', 'How far an unfinished import got (admins)', z.object({ position: z.int() })),
        querystring: z.strictObject({ source }),
      },
    },
    async (request) => ({ position: await registryFor(request).transfer.position(request.query.source) }),
  );
  typed(app).post(
    '/api/import',
    { schema: { ...documented('transfer', 'Load a batch of records (admins)', outcome), body: batch } },
    async (request) => {
      const loaded = await registryFor(request).transfer.load(request.body);
      tokens.recheck();
      return loaded;
    },
  );
}
