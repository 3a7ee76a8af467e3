import { InputError } from '@cadastre/core/errors';
import { InvalidArgumentError } from 'commander';
import { command } from '../command.ts';
import { type Common, print } from '../io.ts';
import { openWhenFree } from '../registry-access.ts';

const SIGNALS = ['SIGINT', 'SIGTERM'] as const;

function portNumber(value: string): number {
  if (!/^\d+$/.test(value) || Number(value) > 65_535) throw new InvalidArgumentError('Give a port from 0 to 65535.');
  return Number(value);
}

/** A second signal finds no listener, and ends the process at once. */
function firstSignal(): Promise<string> {
  return new Promise((resolve) => {
    const stop = (signal: string): void => {
      // Not at once: the file locks' listener ends the process if it finds itself alone.
      queueMicrotask(() => {
        for (const one of SIGNALS) process.off(one, stop);
      });
      resolve(signal);
    };
    for (const one of SIGNALS) process.on(one, stop);
  });
}

export const serve = command('serve', "Serve the web app, the API and MetaCat's protocol", [
  'serve',
  'serve --host 0.0.0.0 --port 8443',
])
  .option('--port <port>', 'by default server.port, or 8080; 0 takes a free one', portNumber)
  .option('--host <address>', 'by default server.host, or 127.0.0.1')
  .action(async ({ json, host, port }: Common & { host?: string; port?: number }) => {
    if (host === '') throw new InputError('--host is empty. Give an address, such as 0.0.0.0 for all.');
    const [{ serve }, { Workspace }, { localServer }] = await Promise.all([
      import('@cadastre/server/serve'),
      import('@cadastre/workspace/workspace'),
      import('@cadastre/client/local-server'),
    ]);
    const workspace = Workspace.require();
    const registry = await openWhenFree<never>(workspace, async () => {
      const other = await localServer(workspace);
      if (!other) return undefined;
      other.close();
      throw new InputError('A server holds this workspace already. To run several, name a database in cadastre.yaml.');
    });
    try {
      const { url, app, close } = await serve(workspace, registry, { host, port });
      const stopped = firstSignal();
      const { store } = registry;
      print(
        json ? `${JSON.stringify({ url, pid: process.pid, store })}\n` : `Listening on ${url}. Stop with Ctrl+C.\n`,
      );
      app.log.info({ signal: await stopped }, 'stopping');
      await close();
    } finally {
      await registry.close();
      // A site's filter, or a log that nobody reads, must not keep the process alive.
      setTimeout(() => process.exit(), 1000).unref();
    }
  });
