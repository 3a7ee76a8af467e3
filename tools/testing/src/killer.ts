import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { BIN, folderWith, type Outcome, start } from './index.ts';

/** Kills its process just before the nth change that it makes to the file system. */
const KILLER = `import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
let left = Number(process.env.KILL_AT);
for (const name of ['mkdirSync', 'writeFileSync', 'renameSync', 'rmSync', 'unlinkSync']) {
  const real = fs[name];
  fs[name] = (...args) => (--left === 0 ? process.kill(process.pid, 'SIGKILL') : real(...args));
}
syncBuiltinESMExports();`;

/** Runs the command until its nth change to the file system. Its `code` is null if it was killed. */
export async function killedAt(step: number, cwd: string, ...args: string[]): Promise<Outcome> {
  const folder = await folderWith({ 'killer.mjs': KILLER });
  const killer = pathToFileURL(join(folder, 'killer.mjs')).href;
  // In a shared temporary folder, sweeping up after other killed runs would count among the steps.
  const env = { KILL_AT: String(step), TMPDIR: folder, TEMP: folder };
  return start(cwd, process.execPath, ['--import', killer, BIN, ...args], env).done;
}
