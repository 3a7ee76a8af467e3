import { spawnSync } from 'node:child_process';
import { CadastreError, codeOf, InputError, messageOf } from '@cadastre/core/errors';
import { ROOT } from './products.ts';

/** Runs a tool's main function, and ends with its code or with one message. */
export async function runMain(main: () => Promise<number>): Promise<void> {
  try {
    process.exitCode = await main();
  } catch (error) {
    if (!(error instanceof CadastreError || codeOf(error)?.startsWith('ERR_PARSE_ARGS'))) throw error;
    console.error(`Error: ${messageOf(error)}`);
    process.exitCode = error instanceof CadastreError ? error.exitCode : 2;
  }
}

/** npm's commands are batch files on Windows, which only a shell can start. */
const shellFor = (program: string): boolean => process.platform === 'win32' && program !== 'git';

/** What a command prints, or `undefined` if it fails. */
export function ask(program: string, ...args: string[]): string | undefined {
  const { status, stdout } = spawnSync(program, args, { cwd: ROOT, encoding: 'utf8', shell: shellFor(program) });
  return status === 0 ? stdout.trim() : undefined;
}

export function step(program: string, ...args: string[]): void {
  const { status } = spawnSync(program, args, { cwd: ROOT, stdio: 'inherit', shell: shellFor(program) });
  if (status === 0) return;
  throw new InputError(
    `"${program} ${args.join(' ')}" failed. Mend that and run the release again: it goes on where it stopped.`,
  );
}
