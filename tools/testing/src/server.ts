import { existsSync, writeFileSync } from 'node:fs';
import type { Registry } from '@cadastre/registry/api';
import { openRegistry } from '@cadastre/registry/open';
import { type RunningServer, serve } from '@cadastre/server/serve';
import { Workspace } from '@cadastre/workspace/workspace';
import { onTestFinished } from 'vitest';
import { BIN, type Running, start, tempFolder } from './index.ts';

export interface TestServer extends RunningServer {
  readonly workspace: Workspace;
  /** With every right. */
  readonly registry: Registry;
  /** The lines of the log so far. */
  readonly log: readonly string[];
  /** A token of a user who exists. */
  tokenFor(user: string): Promise<string>;
}

/** Starts a server in this process, until the test ends. `config` is the content of `cadastre.yaml`. */
export async function startServer(
  options: { config?: string | object; root?: string; port?: number } = {},
): Promise<TestServer> {
  const { config, root = tempFolder(), port = 0 } = options;
  const workspace = new Workspace(root);
  if (config !== undefined || !existsSync(workspace.configFile)) {
    writeFileSync(workspace.configFile, typeof config === 'object' ? JSON.stringify(config) : (config ?? ''));
  }
  const registry = await openRegistry(workspace);
  const log: string[] = [];
  let server: RunningServer | undefined;
  let closing: Promise<void> | undefined;
  const close = (): Promise<void> => {
    closing ??= Promise.resolve(server?.close()).then(() => registry.close());
    return closing;
  };
  onTestFinished(close);
  server = await serve(workspace, registry, { port, log: { write: (line) => void log.push(line) } });
  const { tokens } = server.services;
  return { ...server, workspace, registry, log, close, tokenFor: async (user) => (await tokens.issue(user)).token };
}

/** Runs the built `cadastre serve` in a workspace, until the test ends. */
export async function spawnServer(root: string, env?: NodeJS.ProcessEnv): Promise<Running & { url: string }> {
  const { child, done } = start(root, process.execPath, [BIN, 'serve', '--port', '0', '--json'], env);
  onTestFinished(async () => {
    child.kill('SIGKILL');
    await done;
  });
  const { url, error } = await new Promise<{ url?: string; error?: string }>((resolve) => {
    child.stdout?.once('data', (line) => resolve(JSON.parse(line)));
    done.then(({ stderr }) => resolve({ error: stderr }));
  });
  if (!url) throw new Error(`The server did not start: ${error}`);
  return { child, done, url };
}
