import { parseArgs } from 'node:util';
import { messageOf } from '@cadastre/core/errors';
import { suggest } from '@cadastre/core/suggest';
import type { Options } from './harness.ts';

const USAGE = 'Usage: npm run bench -- [name…] [--peer URL] [--files N] [--database postgres://…] [--keep FOLDER]';
const TEXT = { type: 'string' } as const;

/** Ends the process if they are wrong. */
export function readArguments(names: readonly string[]): { asked: string[]; keep?: string; options: Options } {
  try {
    const { positionals: asked, values } = parseArgs({
      allowPositionals: true,
      options: { peer: TEXT, files: TEXT, database: TEXT, keep: TEXT },
    });
    const { peer, database, keep } = values;
    const unknown = asked.find((name) => !names.includes(name));
    if (unknown) throw new Error(`Unknown benchmark "${unknown}". ${suggest(unknown, names)}`);
    if (peer !== undefined && !(/^https?:/.test(peer) && URL.canParse(peer)))
      throw new Error('Give --peer an HTTP URL.');
    const files = values.files === undefined ? undefined : Number(values.files);
    if (files !== undefined && !(Number.isInteger(files) && files >= 100_000)) {
      throw new Error('Give --files a whole number from 100000.');
    }
    return { asked, keep, options: { peer, files, database } };
  } catch (error) {
    console.error(`${messageOf(error)}\n${USAGE}`);
    process.exit(2);
  }
}
