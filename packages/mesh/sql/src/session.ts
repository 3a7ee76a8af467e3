import type { Catalog } from '@cadastre/catalog/catalog';
import { attachMetadata, METADATA_SCHEMA } from '@cadastre/catalog/state/metadata-file';
import { unknownTable } from '@cadastre/catalog/unions';
import type { Column } from '@cadastre/contract/columns';
import { InputError, messageOf } from '@cadastre/core/errors';
import { sameName } from '@cadastre/core/text';
import type { Needed } from '@cadastre/lake/query/demand';
import { Engine, engineFailure } from '@cadastre/lake/query/engine';
import { createViewsFor } from '@cadastre/lake/query/needed-columns';
import { chooseOptimizers } from '@cadastre/lake/query/optimizers';
import { cast, identifier } from '@cadastre/lake/query/quote';
import { unionRelation } from '@cadastre/lake/query/union';
import { explainingFailures, plainRows, type QueryResult } from './plain-values.ts';
import { planQuery, type QueryPlan, viewOf } from './plan.ts';
import { saveParquet } from './save-parquet.ts';
import { tableRelation } from './table-relation.ts';

export interface QueryOptions {
  /** Answer from the entries alone, without listing storage again. */
  readonly trustCatalog?: boolean;
}

export async function rowObjects({ columns, batches }: QueryResult): Promise<Record<string, unknown>[]> {
  const objects: Record<string, unknown>[] = [];
  for await (const rows of batches) {
    for (const row of rows) objects.push(Object.fromEntries(columns.map(({ name }, i) => [name, row[i]])));
  }
  return objects;
}

function missingTable(error: unknown): string | undefined {
  return /Catalog Error: Table with name "?(.*?)"? does not exist/.exec(messageOf(error))?.[1];
}

/** Runs read-only SQL over a catalog's assets, one statement at a time. Close it when done. */
export class SqlSession {
  private readonly engine = new Engine();
  private views: string[] = [];

  constructor(private readonly catalog: Catalog) {}

  plan(sql: string, options: QueryOptions = {}): Promise<QueryPlan> {
    return planQuery(this.catalog, this.engine, sql, options);
  }

  async stream(plan: QueryPlan): Promise<QueryResult> {
    const fail = async (error: unknown): Promise<never> => {
      throw await this.failure(error);
    };
    const started = this.createViews(plan).then(() => plainRows(this.engine, plan.sql));
    return explainingFailures(await started.catch(fail), fail);
  }

  /** Throws if the statement names a table or a column that is not there. It opens no file of an asset. */
  async check(plan: QueryPlan): Promise<void> {
    const tables = plan.tables.map((table) => ({
      ...table,
      assets: table.assets.map((asset) => ({ ...asset, files: [] })),
    }));
    try {
      await this.createViews({ ...plan, tables });
      (await (await this.engine.connection()).prepare(plan.sql)).destroySync();
    } catch (error) {
      throw await this.failure(error);
    }
  }

  /** The whole answer, as one object for each row. */
  async all(sql: string, options?: QueryOptions): Promise<Record<string, unknown>[]> {
    return rowObjects(await this.stream(await this.plan(sql, options)));
  }

  async saveParquet(plan: QueryPlan, path: string): Promise<number> {
    try {
      await this.createViews(plan);
      return await saveParquet(this.engine, plan.sql, path);
    } catch (error) {
      throw await this.failure(error);
    }
  }

  close(): Promise<void> {
    return this.engine.close();
  }

  private createViews(plan: QueryPlan): Promise<void> {
    const assets = plan.tables.flatMap((table) => table.assets);
    return createViewsFor(this.engine, plan.sql, plan.reads, assets, (needed) => this.replaceViews(plan, needed));
  }

  private async replaceViews({ sql, tables, reads }: QueryPlan, needed: Needed): Promise<void> {
    this.engine.endQuery();
    const statements = this.views.map((view) => `DROP VIEW IF EXISTS ${view}`);
    this.views = [];
    const create = (view: string, relation: string): void => {
      this.views.push(view);
      statements.push(`CREATE OR REPLACE VIEW ${view} AS ${relation}`);
    };
    // An asset that is only listed needs its columns and no files.
    for (const { name, columns } of reads.listsTables ? await this.listed(reads) : []) {
      const select = columns.map((column) => `${cast('NULL', column.type)} AS ${identifier(column.name)}`);
      create(identifier(name), `SELECT ${select.join(', ')} WHERE false`);
    }
    for (const table of tables) {
      const { name, setUp } = viewOf(table);
      statements.push(...setUp);
      create(name, await tableRelation(this.engine, table.assets, reads, needed));
    }
    if (statements.length > 0) await this.engine.run(statements.join(';'));

    const others = reads.references.filter(({ table }) => !tables.some((known) => sameName(known.table, table)));
    const namesMetadata = reads.references.some(({ schema }) => sameName(schema ?? '', METADATA_SCHEMA));
    if (namesMetadata || reads.listsTables)
      await attachMetadata(this.catalog.workspace, this.engine, { required: namesMetadata });
    if (others.some(({ schema }) => !sameName(schema ?? '', METADATA_SCHEMA))) await this.createReferenceViews(sql);
    // A view may limit the rows of a text file, and those of the other tables are not looked into.
    const viewsMayLimit = others.length > 0 || statements.some((text) => /\b(LIMIT|OFFSET)\b/.test(text));
    await chooseOptimizers(this.engine, sql, { mayLimitInside: reads.mayLimitInside || viewsMayLimit });
  }

  /** A reference table that the statement reads as well is left to `createReferenceViews`, which gives it its rows. */
  private async listed({ references }: QueryPlan['reads']): Promise<{ name: string; columns: readonly Column[] }[]> {
    const { declaredReferenceTables } = await import('@cadastre/catalog/contracts/reference-tables');
    const declared = await declaredReferenceTables(this.catalog.workspace);
    const unread = declared.filter(({ name }) => !references.some(({ table }) => sameName(table, name)));
    return [...unread, ...this.catalog.entries.filter(({ refused }) => !refused)];
  }

  /** Entity files are read only for a name that the engine misses, so its own tables and files do not pay for them. */
  private async createReferenceViews(sql: string): Promise<void> {
    const connection = await this.engine.connection();
    for (;;) {
      const name = await connection.prepare(sql).then((statement) => void statement.destroySync(), missingTable);
      if (name === undefined || this.views.includes(identifier(name))) return;
      const { referenceTable } = await import('@cadastre/catalog/contracts/reference-tables');
      const table = await referenceTable(this.catalog.workspace, this.engine, name);
      if (!table) return;
      this.views.push(identifier(name));
      await this.engine.run(
        `CREATE OR REPLACE VIEW ${identifier(name)} AS ${await unionRelation(this.engine, [table])}`,
      );
    }
  }

  private async failure(error: unknown): Promise<Error> {
    const name = missingTable(error);
    if (name === undefined || messageOf(error).includes(`${METADATA_SCHEMA}.`))
      return engineFailure(await this.engine.explained(error));
    return new InputError(unknownTable(this.catalog, name));
  }
}
