import { exitHooks, runExitHooks } from '@cadastre/system/process';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

let running = 0;

function listen(on: boolean): void {
  for (const signal of SIGNALS) process[on ? 'on' : 'off'](signal, interrupted);
}

async function interrupted(signal: NodeJS.Signals): Promise<void> {
  // A program with a handler of its own decides for itself whether to end.
  const isUnhandled = process.listenerCount(signal) === 1;
  // A second signal ends the process at once.
  listen(false);
  await runExitHooks();
  if (isUnhandled) process.kill(process.pid, signal);
}

/** Has a query cancelled if the process is interrupted, until the function that is given back is called. */
export function cancelOnInterrupt(cancel: () => Promise<unknown>): () => void {
  exitHooks.add(cancel);
  if (running++ === 0) listen(true);
  return () => {
    exitHooks.delete(cancel);
    if (--running === 0) listen(false);
  };
}
