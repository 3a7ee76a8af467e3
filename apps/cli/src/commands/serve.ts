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

export const serve = command('serve', "Serve the web app, the API, an Iceberg catalog and MetaCat's protocol", [
  'serve',
  'serve --host 0.0.0.0 --port 8443',
])
  .option('--port <port>', 'by default server.port, or 8080; 0 takes a free one', portNumber)
  .option('--host <address>', 'by default server.host, or 127.0.0.1')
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

export const mcp = command('mcp', 'Serve the catalog to an agent, over MCP on standard input and output', [
  'mcp',
  'mcp /data/workspace --timeout 10 --max-rows 200',
])
  .argument('[folder]', 'the workspace, for a client that starts the command elsewhere')
  .option('--timeout <seconds>', 'for one call of a tool; by default 30', positiveNumber)
  .option('--max-rows <count>', 'of one query; by default 1000', wholeNumber(1, 100_000))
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
  .argument('<folder>', 'an earlier site there is replaced')
  .option('--no-drift', 'do not compare the entries with storage first')
  .runs(async (cadastre, folder: string, options: Common & { drift: boolean }) => {
    const written = await cadastre.site(folder, options);
    report(options, written, () => [
      `Wrote ${count(written.assets, 'asset')} to ${folder}${written.stale ? `, ${written.stale} of them stale` : ''}. ` +
        'Any web server can serve it, under any path.',
    ]);
  });
