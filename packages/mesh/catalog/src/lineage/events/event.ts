import { InputError } from '@cadastre/core/errors';
import { grouped } from '@cadastre/core/text';
import { datasetName, type Identifier, withoutCredentials, withoutPartitions } from './dataset-name.ts';
import type { DatasetRecord, Flow, JobRecord, LineageRecord, RunState, Source } from './record.ts';

// The parts of OpenLineage's events that make lineage. Producers give null for what they leave out.

type Maybe<T> = T | null | undefined;

interface InputField extends Identifier {
  readonly field: string;
  readonly transformations?: Maybe<readonly { readonly type: string }[]>;
}

interface Facet {
  readonly _deleted?: Maybe<boolean>;
}

interface ColumnLineageFacet extends Facet {
  readonly fields?: Maybe<Readonly<Record<string, { readonly inputFields: readonly InputField[] }>>>;
  readonly dataset?: Maybe<readonly InputField[]>;
}

export interface Dataset extends Identifier {
  readonly facets?: Maybe<{
    readonly symlinks?: Maybe<Facet & { readonly identifiers?: Maybe<readonly Identifier[]> }>;
    readonly columnLineage?: Maybe<ColumnLineageFacet>;
  }>;
}

interface Job extends Identifier {
  readonly facets?: Maybe<{ readonly jobType?: Maybe<{ readonly processingType?: Maybe<string> }> }>;
}

/** A RunEvent has a run and a job, a JobEvent only a job, and a DatasetEvent a dataset. */
export interface LineageEvent {
  /** In milliseconds since 1970. */
  readonly eventTime: number;
  readonly eventType?: Maybe<RunState['state'] | 'OTHER'>;
  readonly run?: Maybe<{ readonly runId: string }>;
  readonly job?: Maybe<Job>;
  readonly inputs?: Maybe<readonly Dataset[]>;
  readonly outputs?: Maybe<readonly Dataset[]>;
  readonly dataset?: Maybe<Dataset>;
}

/** Each input feeds each output, and `_metadata` has a row for each pair. */
const MOST_PAIRS = 250_000;

const inForce = <T extends Facet>(facet: Maybe<T>): Maybe<T> => (facet?._deleted ? undefined : facet);

function symlinksOf(dataset: Dataset): string[][] {
  const others = inForce(dataset.facets?.symlinks)?.identifiers ?? [];
  return others.length > 0 ? [[dataset, ...others].map(datasetName)] : [];
}

function placeIn(places: Map<string, number>, dataset: Identifier): number {
  const name = datasetName(dataset);
  if (!places.has(name)) places.set(name, places.size);
  return places.get(name) as number;
}

/** A dataset that only a column's lineage names is an input too. */
function flowOf(read: readonly Dataset[], written: readonly Dataset[]): Flow {
  const [inputs, outputs] = [new Map<string, number>(), new Map<string, number>()];
  for (const dataset of read) placeIn(inputs, dataset);
  const columns = written.flatMap((dataset): Flow['columns'] => {
    const [output, facet] = [placeIn(outputs, dataset), inForce(dataset.facets?.columnLineage)];
    const sourceOf = (one: InputField): Source => {
      const types = (one.transformations ?? []).map(({ type }) => type);
      return [placeIn(inputs, one), one.field, types.length > 0 && types.every((type) => type === 'INDIRECT')];
    };
    return [
      ...Object.entries(facet?.fields ?? {}).map(
        ([name, own]) => [output, name, own.inputFields.map(sourceOf)] as const,
      ),
      ...(facet?.dataset?.length ? [[output, null, facet.dataset.map(sourceOf)] as const] : []),
    ];
  });
  const flow = { inputs: [...inputs.keys()], outputs: [...outputs.keys()], columns };
  const [from = 0, to = 0] = [flow.inputs, flow.outputs].map((names) => new Set(names.map(withoutPartitions)).size);
  if (from * to > MOST_PAIRS) {
    throw new InputError(
      `The event has ${grouped(from)} inputs for each of ${grouped(to)} outputs, and the limit is ${grouped(MOST_PAIRS)} pairs. Report it as several jobs.`,
    );
  }
  return { ...flow, symlinks: [...read, ...written].flatMap(symlinksOf) };
}

function jobRecord({ eventTime: at, eventType, run, inputs, outputs }: LineageEvent, job: Job): JobRecord {
  const [time, flow] = [{ at, run: run?.runId.toLowerCase() ?? '' }, flowOf(inputs ?? [], outputs ?? [])];
  // A stream never completes, so a new start is what replaces its earlier runs.
  const isStream = job.facets?.jobType?.processingType === 'STREAMING';
  return {
    kind: 'job',
    namespace: withoutCredentials(job.namespace, { hasPath: false }),
    name: withoutCredentials(job.name),
    statements: flow.inputs.length + flow.outputs.length > 0 ? [{ ...time, flow }] : [],
    starts: eventType === 'START' ? [time] : [],
    completions: eventType === 'COMPLETE' || (eventType === 'START' && isStream) ? [time] : [],
    declaredAt: !run && (inputs || outputs) ? at : undefined,
    lastRun: eventType && eventType !== 'OTHER' ? { ...time, state: eventType } : undefined,
  };
}

function datasetRecord(at: number, dataset: Dataset): DatasetRecord {
  const { symlinks, ...columns } = flowOf([], [dataset]);
  const stated = (flow: Flow) => ({ at, run: '', flow });
  return {
    kind: 'dataset',
    name: datasetName(dataset),
    symlinks: dataset.facets?.symlinks ? stated({ inputs: [], outputs: [], columns: [], symlinks }) : undefined,
    columns: dataset.facets?.columnLineage ? stated({ ...columns, symlinks: [] }) : undefined,
  };
}

export function recordOf(event: LineageEvent): LineageRecord {
  const { job, run, dataset, eventType } = event;
  // Taken for a JobEvent, it would replace all that the job's runs have said.
  if (eventType && !run) throw new InputError('The event has an eventType and no run. Add run.runId.');
  if (job) return jobRecord(event, job);
  if (dataset && !run) return datasetRecord(event.eventTime, dataset);
  throw new InputError('The event has no job. Give job.namespace and job.name, or for a DatasetEvent only a dataset.');
}
