import type { Database } from '@cadastre/database/database';
import { migrate } from '@cadastre/database/migrate';
import { openPostgres } from '@cadastre/database/postgres';

const opened = new Map<string, Promise<Database>>();

/** A schema at its last migration. A process opens each once, and idle connections do not keep it from ending. */
export function sharedSchema(address: string, schema: string, migrations: readonly string[]): Promise<Database> {
  const key = `${schema} ${address}`;
  const open = async (): Promise<Database> => {
    let database: Database | undefined;
    try {
      database = await openPostgres(address, schema);
      await migrate(database, migrations);
      return database;
    } catch (error) {
      opened.delete(key);
      await database?.close();
      throw error;
    }
  };
  const database = opened.get(key) ?? open();
  opened.set(key, database);
  return database;
}
