import { existsSync, readdirSync, writeFileSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { delimiter, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { withLock } from '@cadastre/system/lock';
import { plainEnv } from './checkout.ts';
import { mustRun, REPOSITORY } from './index.ts';

export const SERVICES = join(REPOSITORY, '.services');

function onPath(program: string): string | undefined {
  return (process.env.PATH ?? '')
    .split(delimiter)
    .map((folder) => join(folder, program))
    .find(existsSync);
}

/** A program from conda-forge, which is installed below `.services` on first use, by default in a folder of its name. */
export async function condaProgram(
  wanted: string | { program: string; folder: string },
  ...packages: string[]
): Promise<string> {
  const { program, folder } = typeof wanted === 'string' ? { program: wanted, folder: wanted } : wanted;
  return withLock(join(SERVICES, `${folder}-lock`), () => installed(join(SERVICES, folder), program, packages));
}

async function installed(prefix: string, program: string, packages: readonly string[]): Promise<string> {
  const path = join(prefix, 'bin', program);
  // A package's record is named for it and its version.
  const records = existsSync(path) ? readdirSync(join(prefix, 'conda-meta')) : [];
  if (packages.every((one) => records.some((name) => name.startsWith(`${one.split('=')[0]}-`)))) return path;
  const installer = onPath('micromamba');
  if (!installer)
    throw new Error(`These tests install ${packages.join(' and ')} with micromamba. Put micromamba on the PATH.`);
  await mustRun(REPOSITORY, installer, [
    records.length > 0 ? 'install' : 'create',
    '-q',
    '-y',
    '-p',
    prefix,
    '--override-channels',
    '-c',
    'conda-forge',
    ...packages,
  ]);
  return path;
}

/** A file of an npm package, which is installed apart below `.services` on first use. */
export async function npmProgram(name: string, version: string, file: string): Promise<string> {
  const home = join(SERVICES, name);
  const program = join(home, 'node_modules', name, file);
  // Two test files may both find it missing.
  await withLock(home, async () => {
    if (existsSync(program)) return;
    writeFileSync(join(home, 'package.json'), '{ "private": true }');
    const flags = ['--ignore-scripts', '--no-audit', '--no-fund'];
    await mustRun(home, 'npm', ['install', ...flags, `${name}@${version}`], plainEnv());
  });
  return program;
}

/** Ports on loopback that nothing listens on. */
export async function freePorts(count: number): Promise<number[]> {
  const servers = Array.from({ length: count }, () => createServer());
  await Promise.all(servers.map((server) => new Promise<void>((done) => server.listen(0, '127.0.0.1', done))));
  const ports = servers.map((server) => (server.address() as AddressInfo).port);
  await Promise.all(servers.map((server) => new Promise((done) => server.close(done))));
  return ports;
}

/** Repeats an attempt until it no longer throws, and throws its last error when time runs out. */
export async function eventually<T>(attempt: () => T | Promise<T>, seconds = 90): Promise<T> {
  for (const end = Date.now() + seconds * 1000; ; await sleep(100)) {
    try {
      return await attempt();
    } catch (error) {
      if (Date.now() > end) throw error;
    }
  }
}
