import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { withLock } from '@cadastre/system/lock';
import { onTestFinished } from 'vitest';
import { plainEnv } from './checkout.ts';
import { mustRun, tempFolder } from './index.ts';
import { eventually, freePorts, SERVICES } from './services.ts';

const VERDACCIO = 'verdaccio@6.8.0';

/** Starts Verdaccio on loopback with no uplinks, for one test, and gives its URL. */
export async function startRegistry(): Promise<string> {
  const home = join(SERVICES, 'verdaccio');
  const program = join(home, 'node_modules/verdaccio/bin/verdaccio');
  // Two test files may both find it missing.
  await withLock(home, async () => {
    if (existsSync(program)) return;
    writeFileSync(join(home, 'package.json'), '{ "private": true }');
    await mustRun(home, 'npm', ['install', '--ignore-scripts', '--no-audit', '--no-fund', VERDACCIO], plainEnv());
  });
  const [[port], folder] = [await freePorts(1), tempFolder()];
  const config = {
    storage: join(folder, 'storage'),
    listen: `127.0.0.1:${port}`,
    uplinks: {},
    packages: { '**': { access: '$all', publish: '$all' } },
    middlewares: { audit: { enabled: false } },
    web: { enable: false },
  };
  writeFileSync(join(folder, 'config.yaml'), JSON.stringify(config));
  const child = spawn(process.execPath, [program, '--config', join(folder, 'config.yaml')], { stdio: 'ignore' });
  const exited = once(child, 'exit');
  onTestFinished(async () => {
    child.kill('SIGKILL');
    await exited;
  });
  const url = `http://127.0.0.1:${port}/`;
  await eventually(() => fetch(`${url}-/ping`));
  return url;
}
