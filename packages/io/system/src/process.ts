import { codeOf } from '@cadastre/core/errors';

/** Whether a process may be alive, which tells a draft that is being written from one that a killed run left. */
export function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) !== 'ESRCH';
  }
}

/** Clean-up outside this process, such as cancelling a query on a cluster, to run if the process ends early. */
export const exitHooks = new Set<() => Promise<unknown>>();

export async function runExitHooks(): Promise<void> {
  await Promise.allSettled([...exitHooks].map((hook) => hook()));
}
