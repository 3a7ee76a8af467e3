import { codeOf, InputError, messageOf } from '@cadastre/core/errors';
import { jsonText, type Metadata, parseJson } from '@cadastre/core/json';
import { count } from '@cadastre/core/text';
import type { Session } from '@cadastre/database/database';
import { shownAddress } from '@cadastre/database/database';
import { foreignPostgres } from '@cadastre/database/postgres';
import { HEADER } from './entries.ts';
import { definitionOf, type Warn } from './metacat-definitions.ts';
import { DEFINITIONS, FILES, NO_NAMESPACE, SCHEMAS } from './metacat-tables.ts';
import type { Source } from './source.ts';

const UNKNOWN_TABLE_OR_COLUMN = ['42P01', '42703'];

/** Finds the tables, and makes sure of all of them before a line is given. */
async function enterSchema(session: Session, name: string, asked: string | null): Promise<void> {
  const found = (await session.rows<[string]>(SCHEMAS)).flat();
  if (found.length === 0)
    throw new InputError(`${name} has none of MetaCat's tables. Give the database in its configuration.`);
  const schema = asked ?? (found.length === 1 ? found[0] : undefined);
  if (schema === undefined || !found.includes(schema)) {
    throw new InputError(
      `${name} has MetaCat's tables in: ${found.join(', ')}. Choose one by ending the address with ?schema=NAME.`,
    );
  }
  const [[mayUse] = []] = await session.rows(
    `SELECT has_schema_privilege($1::text, 'USAGE'), set_config('search_path', quote_ident($1::text), true),
      set_config('statement_timeout', '0', true), set_config('idle_in_transaction_session_timeout', '0', true)`,
    [schema],
  );
  if (!mayUse) throw new InputError(`${name}: this role may not use the schema ${schema}. Grant it USAGE.`);
  for (const statement of [...Object.values(DEFINITIONS), FILES]) {
    await session.rows(`${statement} LIMIT 0`).catch((error) => {
      if (!UNKNOWN_TABLE_OR_COLUMN.includes(codeOf(error) ?? '')) throw error;
      throw new InputError(`${name}: ${messageOf(error)}. Upgrade its tables to those of MetaCat 4.1.`);
    });
  }
}

async function* linesOf(session: Session, warn: Warn): AsyncGenerator<readonly string[]> {
  yield [HEADER];
  for (const type of Object.keys(DEFINITIONS) as (keyof typeof DEFINITIONS)[]) {
    for await (const rows of session.stream<[string]>(DEFINITIONS[type])) {
      yield rows.map(([row]) => jsonText(definitionOf(type, parseJson(row) as Metadata, warn)));
    }
  }
  const repaired = { count: 0, first: '' };
  for await (const rows of session.stream<[string, string | null]>(FILES)) {
    for (const [, fid] of rows) if (fid !== null && repaired.count++ === 0) repaired.first = fid;
    yield rows.map(([line]) => line);
  }
  if (repaired.count === 0) return;
  warn(
    `Fields were missing or of the wrong kind in ${count(repaired.count, 'file')}, such as ${repaired.first}. ` +
      `A size became 0, a name the id, a namespace ${NO_NAMESPACE}, and metadata or checksums empty.`,
  );
}

/**
 * A MetaCat database at one moment, as batches of lines in the export format. MetaCat may go on running, and nothing
 * is written there. `?schema=` in the address chooses among several. `warn` is told of what had to be changed.
 */
export async function* metacatEntries(address: string, warn: Warn = () => {}): AsyncIterable<readonly string[]> {
  const database = foreignPostgres(address);
  try {
    const reader = await database.reader({ snapshot: true });
    try {
      await enterSchema(reader, database.name, new URL(address).searchParams.get('schema'));
      yield* linesOf(reader, warn);
    } finally {
      await reader.release();
    }
  } finally {
    await database.close();
  }
}

export function metacatSource(address: string): Source {
  const warnings: string[] = [];
  return {
    name: shownAddress(address),
    address: `${shownAddress(address)} ${new URL(address).searchParams.get('schema')}`,
    asIs: true,
    warnings,
    async *pieces() {
      for await (const lines of metacatEntries(address, (message) => warnings.push(message))) yield { lines };
    },
  };
}
