import { didOf, type FileName, type Named } from '../model.ts';
import type { DatasetRow } from './dataset-rows.ts';
import type { Declaration } from './declarations.ts';
import type { FileRow } from './dialect.ts';

/** A read that needs the files in the tables waits until they are stored, so there are never many. */
export const INTAKE = { files: 500, characters: 1_000_000, /** The most files of one declaration. */ atOnce: 50 };

export interface IntakeFile {
  readonly row: FileRow;
  readonly parents: readonly FileName[];
  readonly dataset?: Named & { readonly id: number };
}

/** A declaration that has passed its checks, and has yet to be given its numbers. */
export interface CheckedDeclaration {
  readonly files: readonly Omit<FileRow, 'no'>[];
  readonly dataset?: DatasetRow;
  /** By the file's place. */
  parentsOf(index: number): readonly FileName[];
  numberedFrom(first: number): Declaration;
}

export const nameOf = ({ fid, namespace, name }: FileName): FileName => ({ fid, namespace, name });

/**
 * What the table `intake` holds. DuckDB takes as long to store one file as a hundred, so a small declaration is
 * committed there as one row, and many are moved to the other tables together. Until then reads find them here.
 * The store begins a new one at every other write, so nothing that it knows can change.
 */
export class Intake {
  readonly files: IntakeFile[] = [];
  /** The tables may have its files from now on. */
  isClosed = false;
  /** Settles when they have them. */
  readonly stored: Promise<void>;
  markStored = (): void => {};
  private characters = 0;
  private readonly bySpec = new Map<string, IntakeFile>();
  private readonly children = new Map<string, FileName[]>();

  constructor() {
    this.stored = new Promise((resolve) => {
      this.markStored = resolve;
    });
  }

  hasRoomFor(files: number, text: string): boolean {
    return this.files.length + files <= INTAKE.files && this.characters + text.length <= INTAKE.characters;
  }

  /** `rows` must be a copy, which the caller cannot change. */
  add({ dataset, parentsOf }: CheckedDeclaration, rows: readonly FileRow[], text: string): void {
    this.characters += text.length;
    for (const [i, row] of rows.entries()) {
      const file = { row, dataset, parents: parentsOf(i) };
      this.files.push(file);
      this.bySpec.set(row.fid, file).set(didOf(row), file);
      for (const { fid } of file.parents) this.children.set(fid, [...this.childrenOf(fid), nameOf(row)]);
    }
  }

  /** By id or by DID. */
  find(spec: string): IntakeFile | undefined {
    return this.bySpec.get(spec);
  }

  /** Of any file, its children that are here. */
  childrenOf(fid: string): readonly FileName[] {
    return this.children.get(fid) ?? [];
  }
}
