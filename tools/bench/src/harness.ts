import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { at } from '@cadastre/core/collections';

export const BIN = resolve(import.meta.dirname, '../../../bin/cadastre.js');
export const PEERS = resolve(import.meta.dirname, '../peers');

/** One comparison. `met` is left out where there is no target. */
export interface Result {
  readonly what: string;
  readonly ours: string;
  readonly peer: string;
  readonly figure: string;
  readonly target: string;
  readonly met?: boolean;
}

export interface Options {
  /** The URL of a server of MetaCat's protocol. */
  readonly peer?: string;
  /** The size of the registry's catalog. */
  readonly files?: number;
  /** The address of a PostgreSQL database for Cadastre's registry. */
  readonly database?: string;
}

/** A benchmark is given an empty folder, which is removed afterwards. With `--keep` it is the folder of the last run. */
export type Benchmark = (folder: string, options: Options) => Promise<Result[]>;

export interface Sample {
  readonly ms: number;
  /** The most memory that the process held. */
  readonly megabytes: number;
  readonly stdout: string;
}

/** Runs a Node program as a whole process, start-up included. */
export function timeProcess(cwd: string, args: readonly string[], allowedCodes: readonly number[] = [0]): Sample {
  const report = join(cwd, 'peak-memory.txt');
  const preload = ['--import', pathToFileURL(join(PEERS, 'peak-memory.mjs')).href];
  const began = performance.now();
  const run = spawnSync(process.execPath, [...preload, ...args], {
    cwd,
    encoding: 'utf8',
    maxBuffer: 2 ** 30,
    env: { ...process.env, PEAK_MEMORY_FILE: report },
  });
  const ms = performance.now() - began;
  if (!allowedCodes.includes(run.status ?? -1))
    throw new Error(`${args.join(' ')} exited with ${run.status}:\n${run.stderr}`);
  return { ms, megabytes: Number(readFileSync(report, 'utf8')) / 1000, stdout: run.stdout };
}

/** A process that runs statements in DuckDB and prints the rows of the last. */
export function timeDuckDb(cwd: string, ...statements: string[]): Sample {
  return timeProcess(cwd, [join(PEERS, 'duckdb.cjs'), ...statements]);
}

/** The median run of each contender. They take turns, after one round that warms the caches and is not counted. */
export async function medians<const Runs extends readonly (() => { ms: number } | Promise<{ ms: number }>)[]>(
  rounds: number,
  contenders: Runs,
): Promise<{ [K in keyof Runs]: Awaited<ReturnType<Runs[K]>> }> {
  const samples = contenders.map((): { ms: number }[] => []);
  for (let round = 0; round <= rounds; round++) {
    for (const [i, run] of contenders.entries()) {
      const sample = await run();
      if (round > 0) at(samples, i).push(sample);
    }
  }
  return samples.map((all) =>
    at(
      all.sort((a, b) => a.ms - b.ms),
      rounds >> 1,
    ),
  ) as never;
}

/** The best of a peer's forms. */
export const fastest = (samples: readonly Sample[]): Sample => samples.reduce((a, b) => (b.ms < a.ms ? b : a));

export async function timeCall<T>(action: () => Promise<T>): Promise<{ ms: number; value: T }> {
  const began = performance.now();
  const value = await action();
  return { ms: performance.now() - began, value };
}

export const msText = (ms: number): string => `${ms < 100 ? ms.toFixed(1) : Math.round(ms)} ms`;

export function faster(what: string, ours: { ms: number }, peer: { ms: number }, atLeast: number): Result {
  const ratio = peer.ms / ours.ms;
  return {
    what,
    ours: msText(ours.ms),
    peer: msText(peer.ms),
    figure: `${ratio.toFixed(1)}× as fast`,
    target: `≥ ${atLeast}×`,
    met: ratio >= atLeast,
  };
}

export function within(what: string, ours: { ms: number }, peer: { ms: number }, atMost: number): Result {
  const ratio = ours.ms / peer.ms;
  return {
    what,
    ours: msText(ours.ms),
    peer: msText(peer.ms),
    figure: `${ratio.toFixed(2)}× the time`,
    target: `≤ ${atMost}×`,
    met: ratio <= atMost,
  };
}

/** A comparison that is only reported. */
export const untargeted = (result: Result): Result => ({ ...result, target: '', met: undefined });

export function memory(what: string, ours: Sample, peer: Sample, underMegabytes: number): Result {
  return {
    what,
    ours: `${Math.round(ours.megabytes)} MB`,
    peer: `${Math.round(peer.megabytes)} MB`,
    figure: `${(ours.megabytes / peer.megabytes).toFixed(1)}× the memory`,
    target: `< ${underMegabytes} MB`,
    met: ours.megabytes < underMegabytes,
  };
}

/** A benchmark whose contenders give different answers measures nothing. */
export function mustAgree(what: string, ours: unknown, peer: unknown): void {
  if (String(ours) !== String(peer)) throw new Error(`${what}: Cadastre gives ${ours}, and the peer ${peer}`);
}
