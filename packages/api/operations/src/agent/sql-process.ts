// The program in which an agent's query runs. It takes one job from its parent, sends one outcome, and is then killed.
import { CadastreError, messageOf } from '@cadastre/core/errors';
import { byteSize } from '@cadastre/core/text';
import { runSqlJob, type SqlAnswer, type SqlJob } from './sql-job.ts';

export type SqlOutcome = { readonly answer: SqlAnswer } | { readonly error: string };

/** The engine's own limit does not count single values, such as a text that is repeated a billion times. */
const MOST_MEMORY = 4_000_000_000;

const send = (outcome: SqlOutcome): void => void process.send?.(outcome);

// An ordinary exit would wait for the engine's threads.
process.on('disconnect', () => process.kill(process.pid, 'SIGKILL'));

setInterval(() => {
  if (process.memoryUsage.rss() > MOST_MEMORY)
    send({ error: `The query needs more than ${byteSize(MOST_MEMORY)} of memory. Ask for less.` });
}, 50);

process.on('message', (job: SqlJob) => {
  runSqlJob(job).then(
    (answer) => send({ answer }),
    (error) => {
      const fault = 'This is a fault in Cadastre. "cadastre sql" in the workspace may show where.';
      send({ error: error instanceof CadastreError ? messageOf(error) : fault });
    },
  );
});
