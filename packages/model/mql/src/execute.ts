import { merged } from '@cadastre/core/json';
import { comparerOf, type Described, holds } from './evaluate.ts';
import type { FilePlan, FilterCall } from './plan.ts';

export interface Streamed extends Described {
  readonly fid: string;
}

export interface FileSource<F extends Streamed> {
  /** The files of a plan that it can run whole. It must take lists, datasets, and the relatives of a list of ids. */
  files(plan: FilePlan): AsyncIterable<F> | undefined;
  filter(call: FilterCall, inputs: readonly AsyncIterable<F>[]): AsyncIterable<F>;
}

const RELATIVES_AT_ONCE = 10_000;

async function idsOf(files: AsyncIterable<Streamed>): Promise<Set<string>> {
  const ids = new Set<string>();
  for await (const { fid } of files) ids.add(fid);
  return ids;
}

export async function* batched<T>(items: AsyncIterable<T>, size: number): AsyncGenerator<T[]> {
  let batch: T[] = [];
  for await (const item of items) {
    if (batch.push(item) < size) continue;
    yield batch;
    batch = [];
  }
  if (batch.length) yield batch;
}

/** Runs here whatever the source does not take: for a store, the filters and what is above them. */
export async function* execute<F extends Streamed>(plan: FilePlan, source: FileSource<F>): AsyncGenerator<F> {
  const whole = source.files(plan);
  if (whole) return yield* whole;
  const run = (input: FilePlan): AsyncGenerator<F> => execute(input, source);
  const seen = new Set<string>();
  const isNew = ({ fid }: F): boolean => seen.size < seen.add(fid).size;
  switch (plan.kind) {
    case 'filter':
      return yield* source.filter(plan.call, plan.inputs.map(run));
    case 'union':
      for (const input of plan.inputs) for await (const file of run(input)) if (isNew(file)) yield file;
      return;
    case 'join': {
      // A later input's file carries what its filter added.
      let kept = new Map<string, F>();
      for (const [i, input] of plan.inputs.entries()) {
        const next = new Map<string, F>();
        for await (const file of run(input)) {
          const earlier = i === 0 ? file : kept.get(file.fid);
          if (earlier) next.set(file.fid, { ...file, metadata: merged(earlier.metadata ?? {}, file.metadata ?? {}) });
        }
        kept = next;
      }
      return yield* kept.values();
    }
    case 'minus': {
      const excluded = await idsOf(run(plan.right));
      for await (const file of run(plan.input)) if (!excluded.has(file.fid)) yield file;
      return;
    }
    case 'relatives':
      for await (const batch of batched(run(plan.input), RELATIVES_AT_ONCE)) {
        const input: FilePlan = { kind: 'ids', values: batch.map(({ fid }) => fid) };
        for await (const file of run({ ...plan, input })) if (isNew(file)) yield file;
      }
      return;
    case 'where':
      for await (const file of run(plan.input)) if (holds(plan.condition, file)) yield file;
      return;
    case 'sort': {
      const files: F[] = [];
      for await (const file of run(plan.input)) files.push(file);
      return yield* files.sort(comparerOf(plan.keys));
    }
    case 'slice': {
      const end = plan.skip + (plan.limit ?? Infinity);
      let place = 0;
      if (plan.limit === 0) return;
      for await (const file of run(plan.input)) {
        if (place++ >= plan.skip) yield file;
        if (place >= end) return;
      }
      return;
    }
    default:
      throw new Error(`The source cannot list files by ${plan.kind}.`);
  }
}
