import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { entity, field } from './entities.ts';

export interface Received {
  readonly path: string | undefined;
  readonly authorization: string | undefined;
  readonly event: unknown;
}

/** Takes OpenLineage events on loopback until the test ends. With no status, it never answers. */
export async function startReceiver(status: number | null = 200): Promise<{ url: string; received: Received[] }> {
  const received: Received[] = [];
  const server = createServer(async (request, response) => {
    received.push({ path: request.url, authorization: request.headers.authorization, event: await json(request) });
    if (status) response.writeHead(status).end();
  });
  await new Promise<void>((done) => server.listen(0, '127.0.0.1', done));
  onTestFinished(() => void server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, received };
}

/** A lake with a personal value that fails a check, and a product that is made from it. */
export const LINEAGE_FILES = {
  'lake/orders/a.csv': 'id,email,total\n1,zz9@example.com,5\n2,zz9@example.com,7\n',
  'entities/orders.yaml': entity(
    'orders',
    [field('id', 'BIGINT', { description: 'The key' }), field('email', 'VARCHAR', { is_pii: true, unique: true })],
    { unchecked: [{ rule: 'later' }] },
  ),
  'totals/product.ts': `import { defineProduct, z } from 'cadastre';
export default defineProduct({
  name: 'totals',
  owner: 'finance',
  mode: 'append',
  inputs: ['orders'],
  schema: z.object({ id: z.int(), doubled: z.int().max(100) }),
  rows: { sql: 'SELECT id, total * 2 AS doubled FROM orders' },
});
`,
};
