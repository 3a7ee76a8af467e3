import { InputError } from '@cadastre/core/errors';
import type { Database } from './database.ts';

/**
 * Brings a database up to the last of its numbered migrations, all or none. Processes that start together take turns,
 * so each migration runs once. A released migration is never edited.
 */
export function migrate(database: Database, migrations: readonly string[]): Promise<void> {
  return database.write(async (transaction) => {
    const exists = await transaction.rows(
      "SELECT 1 FROM information_schema.tables WHERE table_schema = current_schema() AND table_name = 'migrations'",
    );
    if (!exists.length) await transaction.run('CREATE TABLE migrations (version INTEGER NOT NULL)');
    const [[version] = [0]] = await transaction.rows<[number]>('SELECT coalesce(max(version), 0) FROM migrations');
    if (version > migrations.length) {
      throw new InputError(
        `${database.name} is in format ${version}, and this Cadastre reads up to ${migrations.length}. Upgrade Cadastre.`,
      );
    }
    for (const [i, sql] of migrations.entries()) {
      if (i >= version) await transaction.run(`${sql}; INSERT INTO migrations VALUES (${i + 1})`);
    }
  });
}
