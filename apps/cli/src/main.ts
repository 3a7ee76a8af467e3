import { CadastreError, codeOf, messageOf } from '@cadastre/core/errors';
import { runRemovals } from '@cadastre/system/exit-hooks';
import { isDiskFull, systemReason } from '@cadastre/system/files';
import { reportWaitsTo } from '@cadastre/system/wait';
import { CommanderError } from 'commander';
import { keepLargeHeapTight } from './heap.ts';
import { EXIT, isOutputUntouched, note, print } from './io.ts';
import { createProgram } from './program.ts';
import { watchStdout } from './stdout.ts';

/** EX_SOFTWARE, kept apart from the codes that scripts act on. */
const INTERNAL_ERROR = 70;

function exitCodeOf(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? EXIT.done : EXIT.input;
  if (error instanceof CadastreError) return error.exitCode;
  return isDiskFull(error) || (error instanceof Error && 'syscall' in error) ? EXIT.unreachable : INTERNAL_ERROR;
}

// `--json` may also come before the command.
const args = process.argv.slice(2);
if (args[0] === '--json' && args.length > 1) args.splice(0, 2, String(args[1]), '--json');

function fail(error: unknown): void {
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

watchStdout((error) => {
  // A reader such as `head` may leave early, which changes neither what the command does nor its verdict.
  if (codeOf(error) === 'EPIPE' || codeOf(error) === 'ECONNRESET') return;
  note(`Error: standard output cannot be written: ${systemReason(error)}. It is incomplete.`);
  process.on('exit', (code) => {
    if (code !== INTERNAL_ERROR) process.exitCode = EXIT.unreachable;
  });
});
// There is nowhere left to tell of this failure.
process.stderr.on('error', () => {});
process.on('exit', runRemovals);
// Node's own code for this is 1, which here means findings.
process.on('uncaughtException', (error) => {
  fail(error);
  process.exit();
});
reportWaitsTo(note);
keepLargeHeapTight();

// The scripts that `cadastre completion` prints ask this at each press of Tab.
if (args[0] === '__complete')
  print(await (await import('./completion/answer.ts')).answer(createProgram(), args.slice(1)));
else await createProgram().parseAsync(args, { from: 'user' }).catch(fail);
