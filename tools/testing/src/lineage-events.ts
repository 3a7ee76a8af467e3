import { type Answer, call } from './http.ts';
import type { TestServer } from './server.ts';

export interface Dataset {
  readonly namespace: string;
  readonly name: string;
  readonly facets?: object;
}

export const file = (name: string): Dataset => ({ namespace: 'file', name });
export const inDatabase = (name: string): Dataset => ({ namespace: 'postgres://db:5432', name });

/** A dataset whose columns are each made from some columns of others. */
export function withColumns(dataset: Dataset, columns: Record<string, readonly [Dataset, string][]>): Dataset {
  const fields = Object.entries(columns).map(([column, sources]) => [
    column,
    { inputFields: sources.map(([{ namespace, name }, field]) => ({ namespace, name, field })) },
  ]);
  return { ...dataset, facets: { columnLineage: { fields: Object.fromEntries(fields) } } };
}

export const minute = (count: number): string => new Date(Date.UTC(2024, 0, 1, 0, count)).toISOString();

/** A completed run of a job in the namespace `etl`. */
export function runEvent(
  job: string,
  inputs: readonly Dataset[],
  outputs: readonly Dataset[],
  more: object = {},
): object {
  return {
    eventType: 'COMPLETE',
    eventTime: minute(0),
    producer: 'https://example.org/producer',
    run: { runId: '018cc251-f400-7000-8000-000000000001' },
    job: { namespace: 'etl', name: job },
    inputs,
    outputs,
    ...more,
  };
}

export type Post = (body: unknown, headers?: Record<string, string>) => Promise<Answer>;

/** Adds a user to a server, and gives a function that posts an event as that user. */
export async function poster({ registry, tokenFor, url }: TestServer, user = 'pipelines'): Promise<Post> {
  await registry.users.create({ name: user });
  const token = await tokenFor(user);
  return (body, headers) => call(`${url}/api/v1/lineage`, { body, token, headers });
}
