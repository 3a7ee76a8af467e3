import { jsonText, parseJson } from '@cadastre/core/json';
import type { Cell } from '@cadastre/database/database';
import { didOf } from '../model.ts';
import type { Change } from './change.ts';
import { addMembers, type DatasetRow } from './dataset-rows.ts';
import type { FileRow } from './dialect.ts';
import type { Found } from './file-rows.ts';

// A DuckDB commit costs milliseconds for each table that it touches, and a declaration touches six. So while small
// declarations follow one another, each commits a single row of `intake`. Those rows go to their tables together,
// before anything else reads or writes.

/** Files that may wait, and files in a declaration that is still small. */
const MOST = { waiting: 500, declared: 50 };

/** All that one declaration stores. Its JSON is a row of `intake`. */
export interface Declaration {
  readonly files: readonly FileRow[];
  readonly links: readonly (readonly [parent: number, child: number])[];
  readonly dataset?: number;
  /** A row of `audit`. */
  readonly audit: readonly Cell[];
}

/** What the next declaration must know of those that wait. */
export class Intake {
  /** By id and by DID. */
  readonly files = new Map<string, Found>();
  /** By DID. Only their counts can change while declarations wait. */
  readonly datasets = new Map<string, DatasetRow>();
  /** Settles when what waits now has gone to its tables. Undefined if nothing waits. */
  emptied?: Promise<void>;
  private onEmptied?: () => void;

  get isFull(): boolean {
    return this.files.size >= 2 * MOST.waiting;
  }

  /** Call once the row is committed, or without files for rows that an earlier process left. */
  note(files: readonly FileRow[] = []): void {
    this.emptied ??= new Promise((resolve) => {
      this.onEmptied = resolve;
    });
    for (const { no, fid, namespace, name } of files) {
      const file = { no, fid, namespace, name };
      this.files.set(fid, file).set(didOf(file), file);
    }
  }

  clear(): void {
    this.files.clear();
    this.datasets.clear();
    this.onEmptied?.();
    this.emptied = undefined;
  }
}

async function store(change: Change, all: readonly Declaration[]): Promise<void> {
  await change.dialect.addFiles(
    change,
    all.flatMap(({ files }) => files),
  );
  await change.transaction.insert(
    'links',
    all.flatMap(({ links }) => links),
  );
  await addMembers(
    change,
    all.flatMap(({ files, dataset }) => (dataset === undefined ? [] : files.map((file) => [dataset, file] as const))),
  );
  await change.transaction.insert(
    'audit',
    all.map(({ audit }) => audit),
  );
}

/** Stores a declaration, in `intake` if the change allows it. */
export async function keep(change: Change, declaration: Declaration): Promise<void> {
  if (!change.intake || declaration.files.length > MOST.declared) return store(change, [declaration]);
  await change.transaction.insert('intake', [[jsonText(declaration)]]);
  change.waiting = declaration.files;
}

/** Moves the rows of `intake` to their tables. */
export async function settle(change: Change): Promise<void> {
  const rows = await change.column<string>(() => 'SELECT declaration FROM intake ORDER BY rowid');
  await store(
    change,
    rows.map((row) => parseJson(row) as unknown as Declaration),
  );
  await change.transaction.run('DELETE FROM intake');
}
