import type { Column } from '@cadastre/contract/columns';
import { bucketUrl } from '@cadastre/storage/schemes';
import { withSlashes } from '@cadastre/system/paths';

const SPEC = 'https://openlineage.io/spec';
const PRODUCER = 'urn:cadastre:cli';

const FACET_VERSIONS = {
  SchemaDatasetFacet: '1-2-0',
  ColumnLineageDatasetFacet: '1-2-0',
  DataQualityAssertionsDatasetFacet: '1-1-0',
  DatasetVersionDatasetFacet: '1-0-0',
  OutputStatisticsOutputDatasetFacet: '1-0-2',
  ErrorMessageRunFacet: '1-0-1',
};

type Facets = Readonly<Record<string, object | undefined>>;

export interface Identifier {
  readonly namespace: string;
  readonly name: string;
}

export interface Dataset extends Identifier {
  readonly facets?: Facets;
  readonly inputFacets?: Facets;
  readonly outputFacets?: Facets;
}

export interface Report {
  readonly inputs?: readonly Dataset[];
  readonly outputs?: readonly Dataset[];
  /** Why the run failed. */
  readonly error?: string;
}

export type EventType = 'START' | 'RUNNING' | 'COMPLETE' | 'FAIL';

export function facet(kind: keyof typeof FACET_VERSIONS, content: object): object {
  return {
    _producer: PRODUCER,
    _schemaURL: `${SPEC}/facets/${FACET_VERSIONS[kind]}/${kind}.json#/$defs/${kind}`,
    ...content,
  };
}

/** By OpenLineage's naming conventions: `file` and a path, or a bucket's URL and a key. */
export function datasetAt(location: string): Identifier {
  const bucket = bucketUrl(location);
  if (bucket === undefined) return { namespace: 'file', name: withSlashes(location) };
  return { namespace: bucket, name: location.split('/').slice(3).join('/') || '/' };
}

export function schemaFacet(columns: readonly Column[], describe: (column: string) => string | undefined): object {
  const fields = columns.map(({ name, type }, i) => ({
    name,
    type,
    description: describe(name),
    ordinal_position: i + 1,
  }));
  return facet('SchemaDatasetFacet', { fields });
}

export function runEvent(eventType: EventType, job: Identifier, runId: string, report: Report): object {
  const { inputs = [], outputs = [], error: message } = report;
  const errorMessage = message && facet('ErrorMessageRunFacet', { message, programmingLanguage: 'JavaScript' });
  return {
    eventType,
    eventTime: new Date().toISOString(),
    producer: PRODUCER,
    schemaURL: `${SPEC}/2-0-2/OpenLineage.json#/$defs/RunEvent`,
    run: { runId, ...(errorMessage && { facets: { errorMessage } }) },
    job,
    inputs,
    outputs,
  };
}
