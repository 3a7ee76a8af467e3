import pg from 'pg';
import { onTestFinished } from 'vitest';
import { startPostgres } from './postgres.ts';

const [MADE, CHANGED] = [
  'creator text, created_timestamp timestamptz',
  'updated_by text, updated_timestamp timestamptz',
];
const OWNED = 'owner_user text, owner_role text, description text';
const TABLES = {
  users: 'username text, flags text, auth_info jsonb, name text, email text, auid text',
  roles: 'name text, description text',
  users_roles: 'username text, role_name text',
  namespaces: `name text, ${OWNED}, ${MADE}`,
  parameter_categories: `path text, definitions jsonb, restricted boolean, ${OWNED}, ${MADE}`,
  queries: `namespace text, name text, source text, description text, metadata jsonb, ${MADE}`,
  datasets: `namespace text, name text, frozen boolean, file_metadata_requirements jsonb, metadata jsonb, monotonic boolean, description text, ${MADE}, ${CHANGED}`,
  datasets_parent_child: 'parent_namespace text, parent_name text, child_namespace text, child_name text',
  files: `id text, namespace text, name text, size bigint, metadata jsonb, checksums jsonb, ${MADE}, retired boolean, retired_by text, retired_timestamp timestamptz, ${CHANGED}`,
  parent_child: 'parent_id text, child_id text',
  files_datasets: 'file_id text, dataset_namespace text, dataset_name text',
};

/** Statements that make MetaCat's tables in a new schema, and enter it. */
export const tablesIn = (schema: string): string =>
  `CREATE SCHEMA "${schema}"; SET search_path = "${schema}"; ${Object.entries(TABLES)
    .map(([name, columns]) => `CREATE TABLE ${name} (${columns});`)
    .join('')}`;

export async function metacatWith(statements: string): Promise<{ address: string; client: pg.Client }> {
  const address = await startPostgres();
  const client = new pg.Client(address).on('error', () => {});
  await client.connect();
  onTestFinished(() => client.end());
  await client.query(statements);
  return { address, client };
}
