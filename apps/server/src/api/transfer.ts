import { framedBatches } from '@cadastre/registry/framing';
import type { FastifyInstance } from 'fastify';
import { z } from 'zod';
import type { Services } from '../services.ts';
import { documented, list, typed } from './common.ts';
import { documentedLines, sendLines } from './lines.ts';
import { text } from './records.ts';

/** Room for the batches that `cadastre import` makes, whatever the limit on other bodies is. */
const BATCH_BYTES = 128 * 2 ** 20;

const source = text.describe('Names the input, so that an import can resume');
const batch = z.strictObject({
  source,
  position: z.int().min(0).describe('How many records come before these'),
  lines: list(text).describe('Records, as the export writes them'),
  last: z.boolean().describe('No more follow, so all the batches are stored now, in one transaction'),
  digest: text.optional().describe('Stands for the records up to the last of these'),
  after: text.optional().describe('The digest of the batch before, without which this one is refused'),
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
      await sendLines(reply, signal, framedBatches(registryFor(request).transfer.export({ signal }), ''));
    },
  );
  typed(app).get(
    '/api/import',
    {
      schema: {
        ...documented(
          'transfer',
          'How many records of an unfinished import were received (admins)',
          z.object({ position: z.int(), digests: list(text.nullable()).describe('Of each batch') }),
        ),
        querystring: z.strictObject({ source }),
      },
    },
    (request) => registryFor(request).transfer.progress(request.query.source),
  );
  typed(app).post(
    '/api/import',
    {
      schema: { ...documented('transfer', 'Load a batch of records (admins)', outcome), body: batch },
      bodyLimit: BATCH_BYTES,
      // Only admins may ask this, so nobody else's body is read.
      onRequest: async (request) => void (await registryFor(request).transfer.progress('')),
    },
    async (request) => {
      const loaded = await registryFor(request).transfer.load(request.body);
      tokens.recheck();
      return loaded;
    },
  );
}
