import { fork } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { InputError } from '@cadastre/core/errors';
import { DISTRIBUTION } from '@cadastre/system/distribution';
import { scratchFolder } from '@cadastre/system/scratch';
import type { SqlAnswer, SqlJob } from './sql-job.ts';
import type { SqlOutcome } from './sql-process.ts';

/**
 * Runs an agent's SQL in a process of its own. The engine cannot be interrupted inside a function, so only that makes
 * `signal` end any query, and keeps one that runs out of memory from taking the caller with it.
 */
export async function sqlApart(job: SqlJob, signal: AbortSignal): Promise<SqlAnswer> {
  signal.throwIfAborted();
  // A process that is killed removes nothing, so it is given a folder of this one's.
  const scratch = scratchFolder();
  const temporary = scratch.pathOf('query');
  mkdirSync(temporary);
  const child = fork(join(DISTRIBUTION, 'dist/sql-process.js'), {
    env: { ...process.env, TMPDIR: temporary, TEMP: temporary },
    execArgv: [],
    stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
    serialization: 'advanced',
  });
  const ended = once(child, 'exit').then(
    (): SqlOutcome => ({ error: 'The query ended its engine, most likely for lack of memory. Ask for less.' }),
    (error): SqlOutcome => ({ error: `No process could be started for the query: ${error.message}` }),
  );
  try {
    child.send(job, () => {});
    const sent = once(child, 'message', { signal }).then(([outcome]) => outcome as SqlOutcome);
    const outcome = await Promise.race([sent, ended]);
    if ('error' in outcome) throw new InputError(outcome.error);
    return outcome.answer;
  } finally {
    child.kill('SIGKILL');
    await ended;
    scratch.remove();
  }
}
