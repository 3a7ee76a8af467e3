import { spawn, spawnSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { openSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { BIN } from '../harness.ts';
import { Contender } from './contender.ts';

/** Runs an action beside `cadastre serve`, with its usual settings, signed in as a new admin. */
export async function withOurServer<T>(
  folder: string,
  database: string | undefined,
  action: (ours: Contender) => Promise<T>,
): Promise<T> {
  writeFileSync(join(folder, 'cadastre.yaml'), JSON.stringify({ database }));
  const [user, password] = [`bench${Date.now()}`, randomUUID()];
  const added = spawnSync(process.execPath, [BIN, 'user', 'add', user, '--admin', '--password-stdin'], {
    cwd: folder,
    input: password,
  });
  if (added.status !== 0) throw new Error(`cadastre user add failed: ${added.stderr}`);
  const log = join(folder, 'server.log');
  const server = spawn(process.execPath, [BIN, 'serve', '--port', '0', '--json'], {
    cwd: folder,
    stdio: ['ignore', 'pipe', openSync(log, 'w')],
  });
  const ended = once(server, 'exit');
  try {
    const [line] = await Promise.race([once(server.stdout as NodeJS.ReadableStream, 'data'), ended]);
    const { url } = JSON.parse(String(line)) ?? {};
    if (!url) throw new Error(`cadastre serve did not start: ${line}`);
    const login = await fetch(`${url}/auth/auth?method=ldap`, { method: 'POST', body: `${user}:${password}` });
    return await action(new Contender(url, login.headers.get('x-authentication-token') ?? ''));
  } finally {
    server.kill();
    await ended;
  }
}
