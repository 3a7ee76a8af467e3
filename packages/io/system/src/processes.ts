import { codeOf } from '@cadastre/core/errors';

/** Whether a process may be alive, which tells a draft that is being written from one that a killed run left. */
export function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) !== 'ESRCH';
  }
}
