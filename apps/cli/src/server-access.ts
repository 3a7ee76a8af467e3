import type { Connection } from '@cadastre/client/connection';
import { InputError } from '@cadastre/core/errors';
import { type Command, Option } from 'commander';

export interface ServerOption {
  readonly server?: string;
}

export function withServerOption(command: Command): Command {
  return command.addOption(new Option('--server <url>', 'ask this server, not the workspace').env('CADASTRE_SERVER'));
}

export function requireServer({ server }: ServerOption): string {
  if (server) return server;
  throw new InputError('Say which server: give --server URL, or set CADASTRE_SERVER.');
}

/** Runs an action on a server, as the user of `CADASTRE_TOKEN` or else of the last `login` there. */
export async function withConnection<T>(url: string, action: (connection: Connection) => Promise<T>): Promise<T> {
  const [{ Connection }, { savedToken }] = await Promise.all([
    import('@cadastre/client/connection'),
    import('@cadastre/client/saved-tokens'),
  ]);
  const connection = new Connection(url, { token: process.env.CADASTRE_TOKEN?.trim() || savedToken(url)?.token });
  try {
    return await action(connection);
  } catch (error) {
    if (!(error instanceof InputError && 'reason' in error && error.reason === 'unauthenticated')) throw error;
    throw new InputError(`${error.message} Run "cadastre login --server ${connection.url}".`);
  } finally {
    connection.close();
  }
}
