import { type ChildProcess, spawn } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { withEngine } from '@cadastre/lake/query/engine';
import { literal } from '@cadastre/lake/query/quote';
import { onTestFinished } from 'vitest';

export const REPOSITORY = resolve(import.meta.dirname, '../../..');
export const BIN = join(REPOSITORY, 'bin/cadastre.js');

/** Takes what is to be done at the end, last first. */
export type OnEnd = (ending: () => Promise<void> | void) => void;

/** A folder that is removed when the test ends. */
export function tempFolder(onEnd: OnEnd = onTestFinished): string {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'cadastre-test-')));
  onEnd(() => rmSync(folder, { recursive: true, force: true, maxRetries: 3 }));
  return folder;
}

/** A file's content: text, bytes, or the Parquet form of a query's rows. */
export type Content = string | Uint8Array | { readonly select: string };

export const parquet = (select: string): Content => ({ select });

export function writeFiles(folder: string, files: Readonly<Record<string, Content>>): Promise<string> {
  return withEngine(async (engine) => {
    for (const [name, content] of Object.entries(files)) {
      const path = join(folder, name);
      mkdirSync(dirname(path), { recursive: true });
      if (typeof content === 'string' || content instanceof Uint8Array) writeFileSync(path, content);
      else await engine.run(`COPY (${content.select}) TO ${literal(path)} (FORMAT parquet)`);
    }
    return folder;
  });
}

export function folderWith(files: Readonly<Record<string, Content>>): Promise<string> {
  return writeFiles(tempFolder(), files);
}

export interface Outcome {
  readonly code: number | null;
  readonly stdout: string;
  readonly stderr: string;
  // biome-ignore lint/suspicious/noExplicitAny: tests look into whatever the command printed
  readonly json: any;
}

export interface Running {
  readonly child: ChildProcess;
  readonly done: Promise<Outcome>;
}

export function start(
  cwd: string,
  program: string,
  args: readonly string[],
  env: NodeJS.ProcessEnv = {},
  input?: Buffer,
): Running {
  const child = spawn(program, args, {
    cwd,
    env: { ...process.env, ...env },
    stdio: [input ? 'pipe' : 'ignore', 'pipe', 'pipe'],
  });
  // The program may end before it has read everything.
  child.stdin?.on('error', () => {}).end(input);
  const text = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr'] as const) {
    child[name]?.setEncoding('utf8').on('data', (piece) => {
      text[name] += piece;
    });
  }
  const done = new Promise<Outcome>((settle, fail) => {
    child.on('error', fail).on('close', (code) =>
      settle({
        code,
        ...text,
        get json() {
          return JSON.parse(text.stdout);
        },
      }),
    );
  });
  return { child, done };
}

/** Runs the built command in a folder. */
export function cadastre(cwd: string, ...args: string[]): Promise<Outcome> {
  return start(cwd, process.execPath, [BIN, ...args]).done;
}

/** Runs a program that has to succeed, and gives what it printed. */
export async function mustRun(
  cwd: string,
  program: string,
  args: readonly string[],
  env?: NodeJS.ProcessEnv,
): Promise<string> {
  const { code, stdout, stderr } = await start(cwd, program, args, env).done;
  if (code !== 0) throw new Error(`${program} ${args.join(' ')} exited with ${code}:\n${stdout}\n${stderr}`);
  return stdout;
}

/** A path in the corpus of other projects' files, which is read in place. */
export function corpus(...steps: string[]): string {
  const root = resolve(REPOSITORY, process.env.CADASTRE_CORPUS ?? '../shared/data');
  if (!existsSync(root))
    throw new Error(`There is no corpus at ${root}. Set CADASTRE_CORPUS; see docs/development.md.`);
  return join(root, ...steps);
}
