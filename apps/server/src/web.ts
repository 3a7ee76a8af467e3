import { join } from 'node:path';
import files from '@fastify/static';
import type { FastifyInstance } from 'fastify';
import { APP_FOLDER, appPage, POLICY } from './built-app.ts';
import { configureRoutes, STATIC } from './route-config.ts';

/** The web app: one page, and its scripts and styles. They hold no data, so they need no sign-in. */
export async function webRoutes(app: FastifyInstance): Promise<void> {
  configureRoutes(app, STATIC);
  // The names of these files change with their content.
  await app.register(files, {
    root: join(APP_FOLDER, 'static'),
    prefix: '/static/',
    index: false,
    immutable: true,
    maxAge: '365d',
  });
  app.get('/', { schema: { hide: true } }, (_request, reply) =>
    reply
      .header('content-security-policy', `${POLICY}; frame-ancestors 'none'`)
      .header('cache-control', 'no-store')
      .type('text/html; charset=utf-8')
      .send(appPage('')),
  );
}
