import { METADATA_SCHEMA } from '@cadastre/catalog/state/metadata-file';
import { codeOf, messageOf, StorageError } from '@cadastre/core/errors';
import { shownAddress } from '@cadastre/database/address';
import type { Client } from 'pg';
import type { Cell } from '../append.ts';
import { columnList, type MetadataTable } from './tables.ts';

const CONNECT_MS = 10_000;
const LOCK_WAIT = '30s';
const BATCH_ROWS = 5000;

/** PostgreSQL's text cannot hold a NUL. */
const textOf = (cell: Cell): string | null =>
  cell === null || cell === undefined ? null : String(cell).replaceAll('\0', '\ufffd');

/** Rows are replaced and the table stays, so that views and grants on it last, and readers see the old rows until the commit. */
async function refill(client: Client, table: MetadataTable): Promise<void> {
  const name = `${METADATA_SCHEMA}.${table.name}`;
  const columns = Object.entries(table.columns);
  await client.query(`CREATE TABLE IF NOT EXISTS ${name} (${columnList(table)}); DELETE FROM ${name}`);
  const arrays = columns.map(([, type], i) => `$${i + 1}::${type}[]`).join(', ');
  const insert = `INSERT INTO ${name} (${Object.keys(table.columns).join(', ')}) SELECT * FROM unnest(${arrays})`;
  for (let first = 0; first < table.rows.length; first += BATCH_ROWS) {
    const rows = table.rows.slice(first, first + BATCH_ROWS);
    await client.query(
      insert,
      columns.map((_, i) => rows.map((row) => textOf(row[i]))),
    );
  }
}

/** Writes the schema in one transaction. Other tables in it are left alone. */
export async function writeMetadataTo(address: string, tables: readonly MetadataTable[]): Promise<void> {
  const shown = shownAddress(address);
  const { default: pg } = await import('pg');
  const client = new pg.Client({
    connectionString: address,
    connectionTimeoutMillis: CONNECT_MS,
    application_name: 'cadastre',
  });
  // A lost connection also fails the query that is running, which is where it is reported.
  client.on('error', () => {});
  try {
    await client.connect();
    // Two builds at once would each keep the rows that the other adds.
    await client.query(
      `BEGIN; SET LOCAL lock_timeout = '${LOCK_WAIT}'; SELECT pg_advisory_xact_lock(hashtext('cadastre'))`,
    );
    // IF NOT EXISTS would demand the right to create schemas even from a role that was given this one.
    const { rowCount } = await client.query('SELECT FROM pg_namespace WHERE nspname = $1', [METADATA_SCHEMA]);
    if (!rowCount) await client.query(`CREATE SCHEMA ${METADATA_SCHEMA}`);
    for (const table of tables) await refill(client, table);
    await client.query('COMMIT');
  } catch (error) {
    const fix =
      codeOf(error) === '42501'
        ? `Grant the role the ${METADATA_SCHEMA} schema`
        : 'Check the address, the role and the server';
    throw new StorageError(`${shown} was left as it was: ${messageOf(error)}. ${fix}.`);
  } finally {
    await client.end().catch(() => {});
  }
}
