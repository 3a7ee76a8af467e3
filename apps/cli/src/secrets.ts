import { createInterface } from 'node:readline/promises';
import { Writable } from 'node:stream';
import { text } from 'node:stream/consumers';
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
