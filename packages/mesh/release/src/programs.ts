import { spawnSync } from 'node:child_process';
import { messageOf, StorageError } from '@cadastre/core/errors';

/** While this is set, `publish` leaves a package as it is, so that its scripts cannot ship anything but what passed the gate. */
export const RELEASING = 'CADASTRE_RELEASING';

export interface Outcome {
  readonly ok: boolean;
  readonly stdout: string;
  readonly stderr: string;
}

/** Runs npm, git or Node. With `shown`, what it prints goes to standard error, and it can ask for a one-time password. */
export function run(cwd: string, program: string, args: readonly string[], shown = false): Outcome {
  // On Windows npm is a batch file, which only a shell can start.
  const shell = process.platform === 'win32' && program === 'npm';
  // What the npm that started this command was told, such as --dry-run or a workspace, is not meant for this one.
  const inherited = Object.entries(process.env).filter(
    ([name]) => !/^npm_config_(workspaces?|dry_run|local_prefix|json|tag)$/.test(name),
  );
  const { status, stdout, stderr, error } = spawnSync(
    program,
    shell ? args.map((arg) => `"${arg.replace(/["%]/g, '')}"`) : args,
    {
      cwd,
      shell,
      encoding: 'utf8',
      env: { ...Object.fromEntries(inherited), [RELEASING]: '1' },
      stdio: shown ? ['inherit', 2, 2] : 'pipe',
    },
  );
  return { ok: status === 0, stdout: (stdout ?? '').trim(), stderr: error ? messageOf(error) : (stderr ?? '') };
}

export function step(cwd: string, program: string, ...args: string[]): void {
  if (run(cwd, program, args, true).ok) return;
  throw new StorageError(
    `"${program} ${args.join(' ').replace(/\/\/[^/@ ]*@/g, '//')}" failed. Correct that and run the release again: it goes on where it stopped.`,
  );
}
