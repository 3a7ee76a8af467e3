import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expect } from 'vitest';
import { REPOSITORY, tempFolder } from './index.ts';
import { blocksOf } from './markdown.ts';
import { eventually, freePorts } from './services.ts';

export interface Reader {
  readonly folder: string;
  readonly env: NodeJS.ProcessEnv;
  /** The commands of the page that are not run, each with the reason. */
  readonly notRun?: Readonly<Record<string, string>>;
}

export interface Followed {
  /** What each command printed, the last time that it ran. */
  readonly printed: Record<string, string>;
  /** The body of each address on loopback that the text links to, by its path. */
  readonly served: Record<string, string>;
}

const FILE_LANGUAGES = ['csv', 'ini', 'ts', 'yaml'];
const UNTIL_NEXT_BLOCK = 'runs until Ctrl+C';
const UNTIL_END = 'in a second terminal';

/** A line of a page, running in a process group of its own as it would in a terminal. */
class Job {
  output = '';
  private readonly child;
  readonly exited: Promise<number | null>;

  constructor(script: string, cwd: string, env: NodeJS.ProcessEnv) {
    const options = { cwd, env: { ...process.env, ...env }, detached: true };
    this.child = spawn('bash', ['-c', `exec 2>&1; ${script}`], { ...options, stdio: ['ignore', 'pipe', 'ignore'] });
    this.child.stdout.setEncoding('utf8').on('data', (text) => {
      this.output += text;
    });
    this.exited = once(this.child, 'close').then(([code]) => code);
  }

  interrupt(): Promise<number | null> {
    const { pid, exitCode, signalCode } = this.child;
    if (pid && exitCode === null && signalCode === null) process.kill(-pid, 'SIGINT');
    return this.exited;
  }
}

/** Each line that is shown has to be a whole line of the output, in the same order. `…` stands for any text. */
function expectPrinted(shown: string, output: string): void {
  let rest = output.split('\n').map((line) => line.trimEnd());
  for (const line of shown.split('\n').filter((one) => !['', '…'].includes(one))) {
    const pieces = line.split(/ ?… ?/).map((piece) => piece.replace(/[^\w ]/g, '\\$&'));
    const at = rest.findIndex((one) => new RegExp(`^${pieces.join('.*')}$`).test(one));
    expect(at, `"${line}" in:\n${output}`).not.toBe(-1);
    rest = rest.slice(at + 1);
  }
}

function applyDiff(file: string, diff: string): void {
  const side = (without: RegExp): string => `\n${diff.replace(without, '').replace(/^./gm, '')}`;
  const parts = `\n${readFileSync(file, 'utf8')}`.split(side(/^\+.*\n/gm));
  expect(parts, `${file} has these lines once:\n${diff}`).toHaveLength(2);
  writeFileSync(file, parts.join(side(/^-.*\n/gm)).slice(1));
}

/** The page's ports may be taken on this machine, so they are the one thing that is not as written. */
async function withFreePorts(page: string): Promise<string> {
  const ports = [...new Set(page.match(/(?<=127\.0\.0\.1:)\d+/g))];
  const free = await freePorts(ports.length);
  return page.replace(/(?<=127\.0\.0\.1:|--port )\d+/g, (port) => String(free[ports.indexOf(port)]));
}

/**
 * Does what a page tells its reader to do, and fails on a block that it does not understand.
 *
 * - Each line of an `sh` block is run. It has to exit 0, or as its comment says: `# exits 1`. A server has the comment
 *   `# runs until Ctrl+C` or `# in a second terminal`.
 * - A `text` block is part of what the `sh` block before it prints.
 * - A `diff` block changes a file, and a block in a file's language replaces one. The file is the last path that the text
 *   before the block gives in backticks.
 * - An address such as `<http://127.0.0.1:8080/>` in the text is requested.
 */
export async function followPage(path: string, { folder, env, notRun = {} }: Reader): Promise<Followed> {
  const { blocks, after } = blocksOf(await withFreePorts(readFileSync(resolve(REPOSITORY, path), 'utf8')));
  const followed: Followed = { printed: {}, served: {} };
  const servers = new Map<string, Job>();
  const skipped: string[] = [];
  const cwdFile = join(tempFolder(), 'cwd');
  let cwd = folder;
  let jobs: Job[] = [];

  async function run(line: string): Promise<void> {
    const [command = '', comment = ''] = line.split(/ +# /);
    if (command in notRun) return void skipped.push(command);
    const isServer = [UNTIL_NEXT_BLOCK, UNTIL_END].includes(comment);
    const job = new Job(isServer ? `exec ${line}` : `trap 'printf %s "$PWD" > "${cwdFile}"' EXIT; ${line}`, cwd, env);
    jobs.push(job);
    if (isServer) {
      servers.set(comment, job);
      // A server is ready once it tells its user the address, which its JSON log does earlier.
      return eventually(() => expect(job.output).toMatch(/^(?!\{).*http:\/\/127\.0\.0\.1:/m), 300);
    }
    const code = await job.exited;
    expect(code, `${command}\n${job.output}`).toBe(Number(/^exits (\d+)$/.exec(comment)?.[1] ?? 0));
    followed.printed[command] = job.output;
    cwd = readFileSync(cwdFile, 'utf8');
  }

  async function request(text: string): Promise<void> {
    for (const [url, address = ''] of text.matchAll(/(?<=<)http:\/\/127\.0\.0\.1:\d+(\/[^>]*)/g)) {
      const response = await fetch(url);
      expect(response.status, url).toBe(200);
      followed.served[address] = await response.text();
    }
  }

  async function pressCtrlC(): Promise<void> {
    const server = servers.get(UNTIL_NEXT_BLOCK);
    if (server) expect(await server.interrupt(), server.output).toBe(0);
  }

  function fileNamedIn(text: string): string {
    const name = text.match(/(?<=`)[^`\s]*\.\w+(?=`)/g)?.at(-1);
    if (!name) throw new Error(`${path} names no file before a block that belongs in one:\n${text}`);
    return resolve(cwd, name);
  }

  try {
    for (const { language, code, before } of blocks) {
      await request(before);
      if (language === 'sh') {
        await pressCtrlC();
        jobs = [];
        for (const line of code.split('\n').filter(Boolean)) await run(line);
      } else if (language === 'text') expectPrinted(code, jobs.map(({ output }) => output).join(''));
      else if (language === 'diff') applyDiff(fileNamedIn(before), code);
      else if (FILE_LANGUAGES.includes(language)) writeFileSync(fileNamedIn(before), code);
      else throw new Error(`${path} has a block of "${language}", which cannot be followed:\n${code}`);
    }
    await request(after);
    await pressCtrlC();
  } finally {
    await Promise.all([...servers.values()].map((server) => server.interrupt()));
  }
  expect(skipped).toEqual(Object.keys(notRun));
  return followed;
}
