import { once } from 'node:events';
import { createServer as createListener, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { announce } from '@cadastre/client/local-server';
import { codeOf, InputError, messageOf } from '@cadastre/core/errors';
import { isLoopback } from '@cadastre/core/hosts';
import type { Registry } from '@cadastre/registry/api';
import { readConfig } from '@cadastre/workspace/config';
import type { ServerSettings } from '@cadastre/workspace/settings/server';
import type { Workspace } from '@cadastre/workspace/workspace';
import type { FastifyInstance } from 'fastify';
import type { LogStream } from './create-server.ts';
import { createServer } from './create-server.ts';
import { restoreForCommand } from './restore.ts';
import { openServices, type Services } from './services.ts';

export interface ServeOptions {
  readonly host?: string;
  readonly port?: number;
  /** By default, standard error. */
  readonly log?: LogStream;
}

export interface RunningServer {
  readonly url: string;
  readonly app: FastifyInstance;
  readonly services: Services;
  /** Lets open requests end, and cancels those that outlast the limit. The registry stays open. */
  close(): Promise<void>;
}

/** A catalog whose store hangs must not keep the registry's users waiting for the address. */
const LONGEST_PRELOAD_MS = 15_000;

const portOf = (server: Server): number => (server.address() as AddressInfo).port;

async function listen(app: FastifyInstance, { host, port, tls }: ServerSettings): Promise<string> {
  await app.ready();
  await app.listen({ host, port }).catch((error) => {
    const why = codeOf(error) === 'EADDRINUSE' ? 'it is in use' : messageOf(error);
    throw new InputError(`The server cannot listen on ${host}, port ${port}: ${why}. Change --port or --host.`);
  });
  return `${tls ? 'https' : 'http'}://${host.includes(':') ? `[${host}]` : host}:${portOf(app.server)}`;
}

/** The command line's own way in, which works whatever address and certificate the server has. */
async function listenForCommands(app: FastifyInstance, services: Services): Promise<Server> {
  const listener = createListener((request, response) => {
    if (request.headers.authorization !== `Bearer ${services.operatorSecret}`) response.writeHead(401).end();
    else if (request.url === '/api/restore') void restoreForCommand(services, app.log, request, response);
    else app.routing(request, response);
  });
  await once(listener.listen(0, '127.0.0.1'), 'listening');
  return listener;
}

async function drain(app: FastifyInstance, { settings, requests }: Services, commands?: Server): Promise<void> {
  const servers = commands ? [app.server, commands] : [app.server];
  const limit = settings.limits.shutdownSeconds * 1000;
  const timers = [
    setInterval(() => servers.map((server) => server.closeIdleConnections()), 50),
    setTimeout(() => requests.stopAll(), limit),
    setTimeout(() => servers.map((server) => server.closeAllConnections()), limit + 1000),
  ];
  await Promise.all([app.close(), commands && once(commands.close(), 'close')]).finally(() =>
    timers.forEach(clearTimeout),
  );
}

export async function serve(
  workspace: Workspace,
  registry: Registry,
  options: ServeOptions = {},
): Promise<RunningServer> {
  const configured = readConfig(workspace).server;
  const settings = { ...configured, host: options.host ?? configured.host, port: options.port ?? configured.port };
  const services = await openServices(workspace, registry, settings);
  const app = await createServer(services, options.log);
  const url = await listen(app, settings);
  let preloaded: Promise<unknown> | undefined;
  let commands: Server | undefined;
  let withdraw: (() => void) | undefined;
  let closing: Promise<void> | undefined;
  const close = (): Promise<void> => {
    if (!closing) withdraw?.();
    closing ??= drain(app, services, commands).finally(() => preloaded);
    return closing;
  };
  try {
    if (registry.store === 'duckdb') {
      commands = await listenForCommands(app, services);
      withdraw = announce(workspace, { url: `http://127.0.0.1:${portOf(commands)}`, token: services.operatorSecret });
    }
  } catch (error) {
    await close();
    throw error;
  }
  if (!isLoopback(settings.host) && !settings.tls && !settings.trustProxy) {
    app.log.warn(
      'Passwords and tokens cross the network in clear. Set server.tls, or server.trustProxy behind a proxy.',
    );
  }
  // Requests are answered meanwhile, and whoever is given the address finds the catalog read.
  preloaded = services.preloadCatalog();
  await Promise.race([preloaded, sleep(LONGEST_PRELOAD_MS, undefined, { ref: false })]);
  return { url, app, services, close };
}
