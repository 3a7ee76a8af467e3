import { createHash } from 'node:crypto';
import { identifier, literal } from '@cadastre/lake/query/quote';
import type { TrinoClient } from './client.ts';

/** A table or view in the schema. One that `engine sync` made has a stamp. */
export interface Registered {
  readonly isView: boolean;
  /** Digests of its definition and of its partitions. The second is `pending` until its rows have been counted. */
  readonly stamp?: { readonly definition: string; readonly content: string };
}

const PENDING = 'pending';

export const digestOf = (value: unknown): string =>
  createHash('sha256').update(JSON.stringify(value)).digest('hex').slice(0, 20);

/** The workspace's schema on the cluster. It knows its own tables by a comment that holds their very name. */
export class Metastore {
  readonly objects = new Map<string, Registered>();
  private schemaMade?: Promise<void>;

  constructor(private readonly client: TrinoClient) {}

  get schema(): string {
    const { catalog, schema } = this.client.settings;
    return `${catalog}.${schema}`;
  }

  qualified(name: string): string {
    const { catalog, schema } = this.client.settings;
    return [catalog, schema, name].map(identifier).join('.');
  }

  async load(): Promise<void> {
    const { catalog, schema } = this.client.settings;
    const rows = await this.client.texts(
      `SELECT t.table_name, t.table_type, c.comment FROM ${identifier(catalog)}.information_schema.tables t
       LEFT JOIN (SELECT * FROM system.metadata.table_comments WHERE catalog_name = ${literal(catalog)} AND schema_name = ${literal(schema)}) c
       ON c.table_name = t.table_name WHERE t.table_schema = ${literal(schema)}`,
    );
    if (rows.length > 0) this.schemaMade = Promise.resolve();
    for (const [name, type, comment] of rows) {
      const [, marked, definition = '', content = ''] =
        /^Made by cadastre engine sync as (\S+): (\w+) (\w+)$/.exec(comment ?? '') ?? [];
      const stamp = marked === `${schema}.${name}` ? { definition, content } : undefined;
      this.objects.set(String(name), { isView: type === 'VIEW', stamp });
    }
  }

  async createTable(name: string, columns: string, properties: string, definition: string): Promise<void> {
    this.schemaMade ??= this.createSchema();
    await this.schemaMade;
    const comment = this.comment(name, definition, PENDING);
    await this.client.texts(
      `CREATE TABLE ${this.qualified(name)} (${columns}) COMMENT ${comment} WITH (${properties})`,
    );
    this.objects.set(name, { isView: false, stamp: { definition, content: PENDING } });
  }

  async setContent(name: string, definition: string, content: string): Promise<void> {
    await this.client.texts(`COMMENT ON TABLE ${this.qualified(name)} IS ${this.comment(name, definition, content)}`);
    this.objects.set(name, { isView: false, stamp: { definition, content } });
  }

  /** Those who query the view need their own right to the files' table, so the view hands out none of ours. */
  async createView(name: string, select: string, definition: string): Promise<void> {
    const comment = this.comment(name, definition, 'view');
    await this.client.texts(
      `CREATE OR REPLACE VIEW ${this.qualified(name)} COMMENT ${comment} SECURITY INVOKER AS ${select}`,
    );
    this.objects.set(name, { isView: true, stamp: { definition, content: 'view' } });
  }

  /** Registers the partitions' folders and forgets those that are gone. It touches no file. */
  async syncPartitions(name: string): Promise<void> {
    const { catalog, schema } = this.client.settings;
    await this.client.texts(
      `CALL ${identifier(catalog)}.system.sync_partition_metadata(${literal(schema)}, ${literal(name)}, 'FULL', false)`,
    );
  }

  /** Drops a view or an external table of ours, and says whether there was one. Nothing else is ever dropped. */
  async drop(name: string): Promise<boolean> {
    const { isView, stamp } = this.objects.get(name) ?? {};
    if (!stamp) return false;
    if (!isView) {
      // Dropping a managed table deletes its files, and someone may have made one with a copy of our comment.
      const [[text] = []] = await this.client.texts(`SHOW CREATE TABLE ${this.qualified(name)}`);
      if (!/^ {3}external_location = '/m.test(text ?? '')) return false;
    }
    await this.client.texts(`DROP ${isView ? 'VIEW' : 'TABLE'} IF EXISTS ${this.qualified(name)}`);
    return this.objects.delete(name);
  }

  private comment(name: string, definition: string, content: string): string {
    return literal(`Made by cadastre engine sync as ${this.client.settings.schema}.${name}: ${definition} ${content}`);
  }

  /** Only if it is missing, since even IF NOT EXISTS needs the right to create schemas. */
  private async createSchema(): Promise<void> {
    const { catalog, schema } = this.client.settings;
    const schemas = await this.client.texts(`SHOW SCHEMAS FROM ${identifier(catalog)}`);
    if (!schemas.flat().includes(schema))
      await this.client.texts(`CREATE SCHEMA IF NOT EXISTS ${identifier(catalog)}.${identifier(schema)}`);
  }
}
