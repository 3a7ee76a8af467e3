import { CadastreError, codeOf, messageOf } from '@cadastre/core/errors';
import { exitHooks, runExitHooks } from '@cadastre/system/process';
import { CommanderError } from 'commander';
import { EXIT, isOutputUntouched, note, print } from './io.ts';
import { createProgram } from './program.ts';

/** EX_SOFTWARE, kept apart from the codes that scripts act on. */
const INTERNAL_ERROR = 70;

function exitCodeOf(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? EXIT.done : EXIT.input;
  if (error instanceof CadastreError) return error.exitCode;
  return error instanceof Error && 'syscall' in error ? EXIT.unreachable : INTERNAL_ERROR;
}

let outputEnded: Promise<never> | undefined;

// A reader such as `head` may leave early.
process.stdout.on('error', (error) => {
  if (codeOf(error) !== 'EPIPE') note(`Error: the output cannot be written: ${messageOf(error)}`);
  const exit = (): never => process.exit(codeOf(error) === 'EPIPE' ? EXIT.done : EXIT.unreachable);
  if (exitHooks.size === 0) exit();
  outputEnded = runExitHooks().then(exit);
});

// `--json` may also come before the command.
const args = process.argv.slice(2);
if (args[0] === '--json' && args.length > 1) args.splice(0, 2, String(args[1]), '--json');

try {
  await createProgram().parseAsync(args, { from: 'user' });
} catch (error) {
  await outputEnded;
  const code = exitCodeOf(error);
  process.exitCode = code;
  if (!(error instanceof CommanderError)) note(`Error: ${messageOf(error)}`);
  if (code === INTERNAL_ERROR)
    note('This is a fault in Cadastre. Set CADASTRE_DEBUG=1 to see where, and please report it.');
  if (process.env.CADASTRE_DEBUG) console.error(error);
  if (code !== EXIT.done && args.includes('--json') && isOutputUntouched()) {
    print(`${JSON.stringify({ error: messageOf(error) })}\n`);
  }
}
