import { randomUUID } from 'node:crypto';
import { batchesOf, markIn } from '@cadastre/catalog/state/postgres/catalog';
import { refuseMarked } from '@cadastre/catalog/state/unfinished-restore';
import { type Database, read, type Transaction } from '@cadastre/database/database';
import type { Workspace } from '@cadastre/workspace/workspace';
import type { Documents } from './documents.ts';

/** A row for each record, in the catalog's schema. */
export class PostgresDocuments implements Documents {
  constructor(
    private readonly workspace: Workspace,
    private readonly database: Database,
  ) {}

  placeOf(id: string): string {
    return `The row ${id} of cadastre_catalog.lineage in ${this.database.name}`;
  }

  async revisions(): Promise<Map<string, string>> {
    return new Map(await this.rows('SELECT id, revision FROM lineage'));
  }

  async *read(ids: readonly string[]): AsyncGenerator<[string, string]> {
    for (const batch of batchesOf(ids))
      yield* await this.rows("SELECT id, content FROM lineage WHERE id = ANY(string_to_array($1, ','))", batch.join());
  }

  update(id: string, change: (text: string | undefined) => string): Promise<void> {
    return this.write(async (transaction) => {
      const [[before] = []] = await transaction.rows<[string]>('SELECT content FROM lineage WHERE id = $1', [id]);
      const after = change(before);
      if (after === before) return;
      await transaction.run(
        'INSERT INTO lineage VALUES ($1, $2, $3) ON CONFLICT (id) DO UPDATE SET revision = $2, content = $3',
        [id, randomUUID(), after],
      );
    });
  }

  replaceAll(texts: ReadonlyMap<string, string>): Promise<void> {
    return this.write(async (transaction) => {
      await transaction.run('DELETE FROM lineage');
      await transaction.insert(
        'lineage',
        [...texts].map(([id, text]) => [id, randomUUID(), text]),
      );
    });
  }

  private rows(sql: string, ...parameters: string[]): Promise<[string, string][]> {
    return read(this.database, (session) => session.rows<[string, string]>(sql, parameters));
  }

  private write(action: (transaction: Transaction) => Promise<void>): Promise<void> {
    return this.database.write(async (transaction) => {
      refuseMarked(this.workspace, await markIn(transaction, 'unfinished-restore'));
      await action(transaction);
    });
  }
}
