import { createHash } from 'node:crypto';
import type { Cell } from '@cadastre/database/database';
import { openPostgres } from '@cadastre/database/postgres';
import { escapeLiteral } from 'pg';
import type { StoreTables } from '../change.ts';
import type { FileRow } from '../dialect.ts';
import { Store } from '../store.ts';
import { cellsOf, FILE_FIELDS, firstTables, indexStatements } from '../tables.ts';
import { dialect, indexedNumber } from './dialect.ts';

// Every search reads a GIN index's list of pending entries, so it is kept short.
const INDEXES = {
  files_keys: 'files USING gin (metadata) WITH (gin_pending_list_limit = 512)',
  files_paths: 'files USING gin (metadata jsonb_path_ops) WITH (gin_pending_list_limit = 512)',
};

/** JSONB would write 1e21 back as an integer, but it keeps a fraction that it is given. */
function rowOf(file: FileRow): Cell[] {
  const cells = cellsOf(file);
  const metadata = String(cells.pop());
  const inFull = (token: string, whole?: string, fraction = '', power = ''): string =>
    whole ? `${whole}${fraction.padEnd(Number(power), '0')}.0` : token;
  return [
    ...cells,
    metadata.includes('e+') ? metadata.replace(/"(?:[^"\\]+|\\.)*"|(\d)(?:\.(\d+))?e\+(\d+)/g, inFull) : metadata,
  ];
}

const tables: StoreTables = {
  migrations: [
    `${firstTables('TEXT COLLATE "C"', 'TEXT COLLATE "C"', 'JSONB')};
    ALTER TABLE files ADD PRIMARY KEY (no), ADD UNIQUE (fid);
    CREATE UNIQUE INDEX files_did ON files ((namespace || ':' || name));
    CREATE INDEX files_retired ON files (no) WHERE retired;
    ALTER TABLE links ADD PRIMARY KEY (parent, child);
    CREATE INDEX links_child ON links (child);
    ALTER TABLE members ADD PRIMARY KEY (dataset, file);
    CREATE INDEX members_file ON members (file);
    ALTER TABLE datasets ADD PRIMARY KEY (id), ADD UNIQUE (did);
    CREATE INDEX datasets_namespace ON datasets (namespace);
    ALTER TABLE subsets ADD PRIMARY KEY (parent, child);
    ALTER TABLE definitions ADD PRIMARY KEY (kind, name);
    CREATE INDEX audit_id ON audit (id);
    ALTER TABLE shared ADD PRIMARY KEY (name);
    ${indexStatements(INDEXES)}`,
  ],
  deferredIndexes: INDEXES,

  addFiles: (change, files) => change.transaction.insert('files', files.map(rowOf)),

  fileTables: { files: 'no' },

  async createDraft({ transaction }, prefix) {
    await transaction.run(`CREATE TABLE ${prefix}files (LIKE files, PRIMARY KEY (no))`);
  },

  addToDraft: (change, prefix, files) => change.transaction.insert(`${prefix}files`, files.map(rowOf)),

  async copyDraft(change, prefix, offset, except) {
    await change.run(
      (s) => `INSERT INTO files SELECT no + ${offset}, ${FILE_FIELDS}, metadata FROM ${prefix}files
        WHERE NOT (${s.among('no', except, 'INTEGER')})`,
    );
  },

  async replaceFiles(change, before, after = []) {
    await change.run(
      (s) =>
        `DELETE FROM files WHERE ${s.among(
          'no',
          before.map(({ no }) => no),
          'INTEGER',
        )}`,
    );
    await tables.addFiles(change, after);
  },

  addMembers: (change, members) =>
    change.transaction.insert(
      'members',
      members.map(([dataset, { no }]) => [dataset, no]),
    ),

  async keysInUse(change, keys) {
    const used: string[] = [];
    // One at a time, so that each is planned for how common it is.
    for (const key of keys) {
      if ((await change.rows((s) => `SELECT 1 FROM files WHERE metadata ? ${s.bind(key)} LIMIT 1`)).length)
        used.push(key);
    }
    return used;
  },

  async indexKeys({ transaction }, keys) {
    const wanted = new Map(keys.map((key) => [`key_${createHash('sha1').update(key).digest('hex')}`, key]));
    const present = await transaction.rows<[string]>(
      "SELECT indexname FROM pg_indexes WHERE schemaname = current_schema() AND indexname ~ '^key_[0-9a-f]{40}$'",
    );
    for (const [name] of present) if (!wanted.delete(name)) await transaction.run(`DROP INDEX ${name}`);
    for (const [name, key] of wanted) {
      await transaction.run(`CREATE INDEX ${name} ON files (${indexedNumber('metadata', escapeLiteral(key))})`);
    }
    if (wanted.size) await transaction.run('ANALYZE files');
  },

  // TRUNCATE would block readers.
  async clear({ transaction }) {
    await transaction.run('DELETE FROM files; DELETE FROM members');
  },

  async optimize({ transaction }) {
    await transaction.run('ANALYZE files; ANALYZE members; ANALYZE links; ANALYZE datasets');
    return false;
  },
};

export async function openStore(address: string): Promise<Store> {
  return Store.open(await openPostgres(address, 'cadastre_registry'), dialect, tables);
}
