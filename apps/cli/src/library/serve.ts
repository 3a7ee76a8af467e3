import { InputError } from '@cadastre/core/errors';
import type { Context } from '@cadastre/operations/context';
import { registryToServe } from '@cadastre/operations/registry/access';
import { serve as startServer } from '@cadastre/server/serve';

export interface ServeOptions {
  /** By default `server.host`, or 127.0.0.1. */
  readonly host?: string;
  /** By default `server.port`, or 8080. 0 takes a free one. */
  readonly port?: number;
}

export interface Serving {
  readonly url: string;
  /** Where the registry is kept. */
  readonly store: 'duckdb' | 'postgres';
  /** Lets open requests end, and stops. The name of a signal goes to the log. */
  close(signal?: string): Promise<void>;
}

export async function serve(context: Context, { host, port }: ServeOptions = {}): Promise<Serving> {
  if (host === '') throw new InputError('--host is empty. Give an address, such as 0.0.0.0 for all.');
  const registry = await registryToServe(context);
  const { url, app } = await context.keepOpen('server', () =>
    startServer(context.workspace(), registry, { host, port }),
  );
  const close = (signal?: string): Promise<void> => {
    app.log.info({ signal }, 'stopping');
    return context.close('server');
  };
  return { url, store: registry.store, close };
}
