import { count } from '@cadastre/core/text';
import { InvalidArgumentError } from 'commander';
import { command } from '../command.ts';
import { type Common, note, print, report } from '../io.ts';
import type { McpOptions } from '../library/mcp.ts';
import type { ServeOptions } from '../library/serve.ts';
import { positiveNumber, wholeNumber } from '../option-values.ts';

const SIGNALS = ['SIGINT', 'SIGTERM'] as const;

function portNumber(value: string): number {
  if (!/^\d+$/.test(value) || Number(value) > 65_535) throw new InvalidArgumentError('Give a port from 0 to 65535.');
  return Number(value);
}

/** A second signal finds no listener, and ends the process at once. */
function firstSignal(): Promise<string> {
  return new Promise((resolve) => {
    const stop = (signal: string): void => {
      for (const one of SIGNALS) process.off(one, stop);
      resolve(signal);
    };
    for (const one of SIGNALS) process.on(one, stop);
  });
}

export const serve = command('serve', "Serve the web app, API, Iceberg catalog and MetaCat's protocol", [
  'serve',
  'serve --host 0.0.0.0 --port 8443',
])
  .option(
    '--port <port>',
    'the port to listen on, or 0 for any free port; by default server.port in cadastre.yaml, or 8080',
    portNumber,
  )
  .option('--host <address>', 'the address to listen on; by default server.host in cadastre.yaml, or 127.0.0.1')
  .runs(async (cadastre, options: Common & ServeOptions) => {
    try {
      const { url, store, close } = await cadastre.serve(options);
      const stopped = firstSignal();
      const started = JSON.stringify({ url, pid: process.pid, store });
      print(`${options.json ? started : `Listening on ${url}. Stop with Ctrl+C.`}\n`);
      await close(await stopped);
    } finally {
      await cadastre.close();
      // A site's filter, or a log that nobody reads, must not keep the process alive.
      setTimeout(() => process.exit(), 1000).unref();
    }
  });

export const mcp = command('mcp', 'Serve the catalog to AI agents over the Model Context Protocol', [
  'mcp',
  'mcp /data/workspace --timeout 10 --max-rows 200',
])
  .argument('[folder]', "the workspace's folder; by default the current one")
  .option('--timeout <seconds>', 'the time limit for one call of a tool; by default 30', positiveNumber)
  .option(
    '--max-rows <count>',
    'the maximum number of rows that a query returns; by default 1000',
    wholeNumber(1, 100_000),
  )
  .runs(async (cadastre, folder: string | undefined, options: McpOptions) => {
    if (process.stdin.isTTY)
      note("This speaks MCP, and is meant to be started by an agent's client. Stop with Ctrl+D.");
    await cadastre.mcp(folder, options);
    // A look at storage that nobody waits for must not keep the process alive.
    setTimeout(() => process.exit(), 1000).unref();
  });

export const site = command('site', "Write the catalog's pages as a static site", [
  'site public',
  'site public --no-drift',
])
  .argument('<folder>', 'the folder to write to; an earlier site in it is replaced')
  .option('--no-drift', 'do not compare the catalog with storage first')
  .runs(async (cadastre, folder: string, options: Common & { drift: boolean }) => {
    const written = await cadastre.site(folder, options);
    report(options, written, () => [
      `Wrote ${count(written.assets, 'asset')} to ${folder}${written.stale ? `, ${written.stale} of them stale` : ''}. ` +
        'Any web server can serve it, under any path.',
    ]);
  });
