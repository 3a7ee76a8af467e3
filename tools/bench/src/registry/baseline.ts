import { pipeline } from 'node:stream/promises';
import pg from 'pg';
import { from as copyFrom } from 'pg-copy-streams';
import { type CatalogFile, catalogFile, DAY, datasetOf, FIRST_RUN, fidOf, RARE_KEY, START } from './catalog.ts';

// The baseline is MetaCat's layout: metadata in one JSONB column with two GIN indexes, and ids as text.

const TABLES = `
  CREATE TABLE files (id text, namespace text, name text, size bigint, checksums jsonb, metadata jsonb,
    creator text, created_timestamp timestamptz DEFAULT now(), updated_by text, updated_timestamp timestamptz DEFAULT now(),
    retired boolean DEFAULT false, retired_by text, retired_timestamp timestamptz);
  CREATE TABLE links (parent text, child text);
  CREATE TABLE members (dataset text, file text)`;

const INDEXES = `
  ALTER TABLE files ADD PRIMARY KEY (id), ADD UNIQUE (namespace, name);
  CREATE INDEX ON files USING gin (metadata);
  CREATE INDEX ON files USING gin (metadata jsonb_path_ops);
  ALTER TABLE links ADD PRIMARY KEY (parent, child);
  CREATE INDEX ON links (child);
  ALTER TABLE members ADD PRIMARY KEY (dataset, file);
  CREATE INDEX ON members (file);
  ANALYZE`;

const inDataset = (kind: 'raw' | 'derived', id = 'f.id'): string =>
  `${id} IN (SELECT file FROM members WHERE dataset = '${datasetOf(kind, 3)}')`;

const [FROM, UNTIL] = [START + 400 * DAY, START + 430 * DAY];
const START_TIME = `((metadata -> 'core.start_time')::float8)`;

/** The time range at its best, for a baseline that is given an index on that key as Cadastre is. */
export const INDEXED_RANGE = {
  create: `CREATE INDEX start_time ON files (${START_TIME}) WHERE NOT retired; ANALYZE files`,
  test: `${START_TIME} >= ${FROM} AND ${START_TIME} < ${UNTIL}`,
  drop: 'DROP INDEX start_time',
};

/** Each question's test, in the order of `QUESTIONS`, written as a PostgreSQL user would. */
export const BASELINE_TESTS: readonly string[] = [
  `metadata @> '{"core.run_type": "hd-protodune", "core.data_stream": "physics"}'`,
  `metadata @@ '$."core.start_time" >= ${FROM} && $."core.start_time" < ${UNTIL}'`,
  `metadata @@ '$."core.event_count" > 900'`,
  `metadata @@ '$."dune.config_file" like_regex "^reco_.*coldbox_stage[12]"'`,
  `${inDataset('raw')} AND metadata @> '{"core.data_stream": "cosmics"}'`,
  `${inDataset('raw')} AND NOT EXISTS (SELECT FROM links l JOIN files c ON c.id = l.child
    WHERE l.parent = f.id AND NOT c.retired AND ${inDataset('derived', 'c.id')})`,
  `metadata @> '{"core.runs": [${FIRST_RUN + 250}]}'`,
  `metadata ? '${RARE_KEY}'`,
  `id = '${fidOf(54_321)}'`,
];

const ROWS: Record<string, (file: CatalogFile) => (string | number)[][]> = {
  'files (id, namespace, name, size, checksums, metadata)': (file) => [
    [file.fid, file.namespace, file.name, file.size, JSON.stringify(file.checksums), JSON.stringify(file.metadata)],
  ],
  links: ({ parents, fid }) => parents.map((parent) => [parent, fid]),
  members: ({ datasets, fid }) => datasets.map((dataset) => [dataset, fid]),
};

export class Baseline {
  private constructor(private readonly client: pg.Client) {}

  static async connect(address: string): Promise<Baseline> {
    const client = new pg.Client(address);
    await client.connect();
    // As in Cadastre's own connections.
    await client.query('SET jit = off');
    return new Baseline(client);
  }

  /** What `load` copies, made beforehand so that making it is not timed. */
  static tables(total: number): Map<string, Buffer[]> {
    const tables = new Map(Object.keys(ROWS).map((table) => [table, [] as Buffer[]]));
    for (let first = 0; first < total; first += 1000) {
      const files = Array.from({ length: Math.min(1000, total - first) }, (_, i) => catalogFile(first + i, total));
      for (const [table, rowsOf] of Object.entries(ROWS)) {
        tables.get(table)?.push(
          Buffer.from(
            files
              .flatMap(rowsOf)
              .map((row) => `${row.join('\t')}\n`)
              .join(''),
          ),
        );
      }
    }
    return tables;
  }

  async load(tables: ReadonlyMap<string, readonly Buffer[]>): Promise<void> {
    await this.client.query(TABLES);
    for (const [table, pieces] of tables)
      await pipeline(pieces, this.client.query(copyFrom(`COPY ${table} FROM STDIN`)));
    await this.client.query(INDEXES);
  }

  async count(test: string): Promise<string> {
    const { rows } = await this.client.query(`SELECT count(*), sum(size) FROM files f WHERE NOT retired AND ${test}`);
    return `${rows[0].count} ${rows[0].sum}`;
  }

  async declare(file: CatalogFile): Promise<void> {
    for (const [table, rowsOf] of Object.entries(ROWS)) {
      for (const row of rowsOf(file))
        await this.client.query(`INSERT INTO ${table} VALUES (${row.map((_, i) => `$${i + 1}`)})`, row);
    }
  }

  async update(fid: string, metadata: object): Promise<void> {
    await this.client.query('UPDATE files SET metadata = metadata || $2 WHERE id = $1', [fid, metadata]);
  }

  async remove(fid: string): Promise<void> {
    await this.client.query('DELETE FROM files WHERE id = $1', [fid]);
    await this.client.query('DELETE FROM links WHERE parent = $1 OR child = $1', [fid]);
    await this.client.query('DELETE FROM members WHERE file = $1', [fid]);
  }

  async run(sql: string): Promise<void> {
    await this.client.query(sql);
  }

  close(): Promise<void> {
    return this.client.end();
  }
}
