import { distinct } from '@cadastre/core/collections';
import { compareText } from '@cadastre/core/text';
import type { Identifier } from './dataset-name.ts';

// An event becomes a record, which is merged into the one stored for its job or dataset. A merge keeps only maximums
// and the newest few of a set, so the result depends on neither the order of events nor how often each comes.

/** An input, by its place in `inputs`, and its column. An indirect source only chooses or orders rows. */
export type Source = readonly [input: number, column: string, isIndirect: boolean];

/** What one event says of datasets, by their `datasetName`. */
export interface Flow {
  readonly inputs: readonly string[];
  readonly outputs: readonly string[];
  /** An output, by its place in `outputs`, and its column, or null for all its rows. */
  readonly columns: readonly (readonly [output: number, column: string | null, sources: readonly Source[]])[];
  /** Each list has the names of one dataset. */
  readonly symlinks: readonly (readonly string[])[];
}

export interface RunTime {
  /** In milliseconds since 1970. */
  readonly at: number;
  /** Empty for an event of no run. */
  readonly run: string;
}

/** A flow, with the newest event that gave it. */
export interface Statement extends RunTime {
  readonly flow: Flow;
}

/** Of two events at one time, the later in this list tells how a run stands. */
export const RUN_STATES = ['START', 'RUNNING', 'COMPLETE', 'ABORT', 'FAIL'] as const;

export interface RunState extends RunTime {
  readonly state: (typeof RUN_STATES)[number];
}

/** Its lists are newest first. */
export interface JobRecord extends Identifier {
  readonly kind: 'job';
  readonly statements: readonly Statement[];
  readonly starts: readonly RunTime[];
  /** The runs that replace what earlier ones said. */
  readonly completions: readonly RunTime[];
  /** Of the newest JobEvent, before which nothing counts. */
  readonly declaredAt?: number;
  readonly lastRun?: RunState;
}

/** From DatasetEvents, in which each facet replaces only its own earlier value. */
export interface DatasetRecord {
  readonly kind: 'dataset';
  readonly name: string;
  readonly symlinks?: Statement;
  readonly columns?: Statement;
}

export type LineageRecord = JobRecord | DatasetRecord;

/** Whether what was stored has the outline of a record. */
export function isRecord(stored: unknown): stored is LineageRecord {
  const record = stored as LineageRecord | undefined;
  const lists = record?.kind === 'job' ? [record.statements, record.starts, record.completions] : [];
  return typeof record?.name === 'string' && lists.every(Array.isArray);
}

const KEPT = { starts: 100, completions: 20, statements: 1000, characters: 8_000_000 };

export function keyOf(record: LineageRecord): string {
  return JSON.stringify(
    record.kind === 'job' ? [record.kind, record.namespace, record.name] : [record.kind, record.name],
  );
}

const flowText = ({ flow }: Statement): string => JSON.stringify(flow);
const newestFirst = (a: RunTime, b: RunTime): number => b.at - a.at || compareText(a.run, b.run);
const byStatement = (a: Statement, b: Statement): number => newestFirst(a, b) || compareText(flowText(a), flowText(b));
const byState = (a: RunState, b: RunState): number =>
  b.at - a.at || RUN_STATES.indexOf(b.state) - RUN_STATES.indexOf(a.state) || newestFirst(a, b);

const newest = (times: readonly RunTime[], most: number): RunTime[] =>
  distinct(times.toSorted(newestFirst)).slice(0, most);

/** Every reason to drop a statement also holds for all older ones, and no later event can undo it. */
function keptStatements(
  all: readonly Statement[],
  completions: readonly RunTime[],
  declaredAt = -Infinity,
): Statement[] {
  const horizon = completions[KEPT.completions - 1]?.at ?? -Infinity;
  const kept = new Map<string, Statement>();
  let characters = 0;
  for (const statement of all.toSorted(byStatement)) {
    const isOld = statement.at < declaredAt || (statement.at < horizon && kept.size >= KEPT.completions);
    if (isOld || kept.size >= KEPT.statements || characters >= KEPT.characters) break;
    const text = flowText(statement);
    if (kept.has(text)) continue;
    kept.set(text, statement);
    characters += text.length;
  }
  return [...kept.values()];
}

function mergedJob(a: JobRecord, b: JobRecord): JobRecord {
  const completions = newest([...a.completions, ...b.completions], KEPT.completions);
  const [declaredAt] = [a, b].flatMap((one) => one.declaredAt ?? []).sort((x, y) => y - x);
  return {
    kind: 'job',
    namespace: a.namespace,
    name: a.name,
    statements: keptStatements([...a.statements, ...b.statements], completions, declaredAt),
    starts: newest([...a.starts, ...b.starts], KEPT.starts),
    completions,
    declaredAt,
    lastRun: [a, b].flatMap((one) => one.lastRun ?? []).sort(byState)[0],
  };
}

/** Both have the same `keyOf`. */
export function merged(a: LineageRecord, b: LineageRecord): LineageRecord {
  if (a.kind === 'job') return mergedJob(a, b as JobRecord);
  const newer = (facet: 'symlinks' | 'columns'): Statement | undefined =>
    [a, b as DatasetRecord].flatMap((one) => one[facet] ?? []).sort(byStatement)[0];
  return { kind: 'dataset', name: a.name, symlinks: newer('symlinks'), columns: newer('columns') };
}

/** What a run said, and what any other has said since it began. */
function saidSince({ statements, starts }: JobRecord, { run, at }: RunTime): Statement[] {
  const began = Math.min(at, ...starts.filter((start) => start.run === run).map((start) => start.at));
  return statements.filter((statement) => statement.run === run || statement.at >= began);
}

/** The flows that are in the graph. A run that named no dataset replaces nothing. */
export function currentFlows(record: LineageRecord): Flow[] {
  if (record.kind === 'dataset') return [record.symlinks, record.columns].flatMap((one) => one?.flow ?? []);
  const [[completed], [last]] = [record.completions, record.statements];
  const current = completed ? saidSince(record, completed) : record.statements;
  return (current.length === 0 && last ? saidSince(record, last) : current).map(({ flow }) => flow);
}

/** The same record with other names for its datasets. */
export function renamed(record: LineageRecord, rename: (dataset: string) => string): LineageRecord {
  const within = ({ flow, ...time }: Statement): Statement => ({
    ...time,
    flow: {
      inputs: flow.inputs.map(rename),
      outputs: flow.outputs.map(rename),
      columns: flow.columns,
      symlinks: flow.symlinks.map((names) => names.map(rename)),
    },
  });
  if (record.kind === 'job') return { ...record, statements: record.statements.map(within) };
  const { name, symlinks, columns } = record;
  return { ...record, name: rename(name), symlinks: symlinks && within(symlinks), columns: columns && within(columns) };
}
