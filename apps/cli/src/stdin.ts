import { createWriteStream, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline/promises';
import { Writable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { InputError } from '@cadastre/core/errors';

/** All of standard input, less the line break at its end. */
export async function secretFromStdin(what: string): Promise<string> {
  const secret = (await text(process.stdin)).replace(/\r?\n$/, '');
  if (secret) return secret;
  throw new InputError(`Standard input is empty. Pipe the ${what} in.`);
}

/** Asks on the terminal, without showing what is typed. */
export async function askPassword(prompt: string): Promise<string> {
  if (!process.stdin.isTTY) throw new InputError('There is no terminal to ask on. Give --password-stdin.');
  const output = new Writable({ write: (_chunk, _encoding, done) => done() });
  const reader = createInterface({ input: process.stdin, output, terminal: true });
  process.stderr.write(prompt);
  try {
    return await new Promise<string>((resolve, reject) => {
      const giveUp = (): void => reject(new InputError('No password was given.'));
      reader.once('line', resolve).once('SIGINT', giveUp).once('close', giveUp);
    });
  } finally {
    reader.close();
    process.stderr.write('\n');
  }
}

/** Standard input goes to a file first, since some inputs are read twice. */
export async function withInputs<T>(
  inputs: readonly string[],
  action: (paths: readonly string[]) => Promise<T>,
): Promise<T> {
  if (!inputs.includes('-')) return action(inputs);
  const folder = mkdtempSync(join(tmpdir(), 'cadastre-'));
  try {
    const copy = join(folder, 'standard-input');
    await pipeline(process.stdin, createWriteStream(copy));
    return await action(inputs.map((input) => (input === '-' ? copy : input)));
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
