import { createHash } from 'node:crypto';
import { jsonText, parseJson } from '@cadastre/core/json';
import { grouped } from '@cadastre/core/text';
import type { Session } from '@cadastre/database/database';
import type { ImportBatch, ImportProgress } from '../api.ts';
import { RegistryError } from '../errors.ts';
import type { Change } from '../store/change.ts';
import type { FileRow } from '../store/dialect.ts';
import { type FileLine, keysOf, lineColumns, noteKeys, numbered, recordOf } from '../store/file-rows.ts';
import type { BatchNotes } from './notes.ts';

/** An import that nobody finishes is dropped after this long. */
const KEPT_SECONDS = 7 * 24 * 3600;

const TABLE = /^(import_[0-9a-f]{24}_)batches$/;

/** A batch that a draft holds. Its new files have the numbers after `filesBefore`. */
export interface DraftBatch {
  readonly position: number;
  readonly end: number;
  readonly filesBefore: number;
  readonly filesAfter: number;
  readonly digest: string | null;
}

async function tablesLike(session: Session, pattern: string): Promise<string[]> {
  const sql =
    'SELECT table_name::TEXT FROM information_schema.tables WHERE table_schema = current_schema() AND table_name LIKE $1';
  return (await session.rows<[string]>(sql, [pattern])).flat();
}

/**
 * An unfinished import, in tables of its own that no query reads. Its new files are rows as the store keeps them, numbered
 * from 1, and the rest of each batch is in its notes.
 */
export class Draft {
  private constructor(readonly prefix: string) {}

  /** A file's creator may be the user who imports it, so users do not share a draft. */
  static of(source: string, user: string | null): Draft {
    return new Draft(
      `import_${createHash('sha256')
        .update(jsonText([source, user]))
        .digest('hex')
        .slice(0, 24)}_`,
    );
  }

  static async dropExpired(change: Change): Promise<void> {
    for (const table of await tablesLike(change.transaction, 'import%batches')) {
      const [, prefix] = TABLE.exec(table) ?? [];
      if (!prefix) continue;
      const [last = 0] = await change.column<number>(() => `SELECT coalesce(max(received), 0) FROM ${table}`);
      if (last < Date.now() / 1000 - KEPT_SECONDS) await new Draft(prefix).drop(change);
    }
  }

  /** In the order of the input. */
  async batches(session: Session): Promise<DraftBatch[]> {
    if ((await tablesLike(session, `${this.prefix}batches`)).length === 0) return [];
    const rows = await session.rows<[number, number, number, number, string | null]>(
      `SELECT first_record, end_record, files_before, files_after, digest FROM ${this.prefix}batches ORDER BY first_record`,
    );
    return rows.map(([position, end, filesBefore, filesAfter, digest]) => ({
      position,
      end,
      filesBefore,
      filesAfter,
      digest,
    }));
  }

  async progress(session: Session): Promise<ImportProgress> {
    const batches = await this.batches(session);
    return { position: batches.at(-1)?.end ?? 0, digests: batches.map(({ digest }) => digest) };
  }

  /** Keeps a batch, in place of any that were sent for the same records or later ones. */
  async add(
    change: Change,
    batch: ImportBatch,
    files: readonly Omit<FileRow, 'no'>[],
    notes: Omit<BatchNotes, 'keys'>,
  ): Promise<void> {
    const { prefix } = this;
    const { position, lines, digest = null } = batch;
    const kept = await this.keepBefore(change, batch);
    const before = kept.at(-1)?.filesAfter ?? 0;
    const keys = keysOf(files);
    noteKeys(change, keys, false);
    await change.tables.addToDraft(change, prefix, numbered(files, before + 1));
    await change.tables.afterBatch?.(change, prefix, kept.length + 1);
    const text = jsonText({ ...notes, keys: [...keys] } satisfies BatchNotes);
    await change.transaction.insert(`${prefix}batches`, [
      [position, position + lines.length, before, before + files.length, digest, Date.now() / 1000, text],
    ]);
  }

  async notesOf(change: Change, { position }: DraftBatch): Promise<BatchNotes> {
    const [text = ''] = await change.column<string>(
      () => `SELECT notes FROM ${this.prefix}batches WHERE first_record = ${position}`,
    );
    return parseJson(text) as unknown as BatchNotes;
  }

  /** The numbers of its files whose id or name the store has by now, or an earlier one of them. */
  async repeatedFiles(change: Change): Promise<number[]> {
    const own = `${this.prefix}files f`;
    const parts = ['f.fid', change.dialect.did].map(
      (spec) => `SELECT f.no FROM ${own} WHERE ${spec} IN (SELECT ${spec} FROM files f)
        UNION SELECT f.no FROM ${own} JOIN (SELECT ${spec} AS spec, min(f.no) AS earliest FROM ${own} GROUP BY 1 HAVING count(*) > 1) twice
          ON ${spec} = spec AND f.no > earliest`,
    );
    return change.column<number>(() => parts.join(' UNION '));
  }

  async drop(change: Change): Promise<void> {
    for (const table of [...Object.keys(change.tables.fileTables), 'batches'])
      await change.transaction.run(`DROP TABLE IF EXISTS ${this.prefix}${table}`);
  }

  private async keepBefore(change: Change, { position, after }: ImportBatch): Promise<DraftBatch[]> {
    const { prefix } = this;
    const all = await this.batches(change.transaction);
    const kept = all.filter((batch) => batch.position < position);
    const last = kept.at(-1);
    if ((last?.end ?? 0) !== position || (after !== undefined && after !== last?.digest)) {
      throw new RegistryError(
        'conflict',
        `A batch begins after ${grouped(position)} records, and those are not the records that have been received. Run the import again.`,
      );
    }
    if (!last) {
      await Draft.dropExpired(change);
      await this.drop(change);
      await change.tables.createDraft(change, prefix);
      await change.transaction.run(`CREATE TABLE ${prefix}batches (first_record BIGINT, end_record BIGINT,
        files_before INTEGER, files_after INTEGER, digest TEXT, received DOUBLE PRECISION, notes TEXT)`);
    } else if (kept.length < all.length) {
      await change.transaction.run(`DELETE FROM ${prefix}batches WHERE first_record >= ${position}`);
      for (const [table, number] of Object.entries(change.tables.fileTables))
        await change.transaction.run(`DELETE FROM ${prefix}${table} WHERE ${number} > ${last.filesAfter}`);
    }
    return kept;
  }
}

/** By number, the files of a range in the store's table or in a draft's. */
export async function filesBetween(
  change: Change,
  prefix: string,
  after: number,
  last: number,
): Promise<Map<number, FileRow>> {
  const lines = await change.rows<FileLine>(
    (s) => `SELECT ${lineColumns(s.dialect, true)} FROM ${prefix}files f WHERE f.no > ${after} AND f.no <= ${last}`,
  );
  return new Map(lines.map(([no, text]) => [no, { ...recordOf(text), no } as FileRow]));
}
