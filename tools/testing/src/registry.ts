import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { tempFolder } from './index.ts';
import { eventually, freePorts, npmProgram } from './services.ts';

/** Starts Verdaccio on loopback with no uplinks, for one test, and gives its URL. */
export async function startRegistry(): Promise<string> {
  const program = await npmProgram('verdaccio', '6.8.0', 'bin/verdaccio');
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
