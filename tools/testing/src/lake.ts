import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Catalog } from '@cadastre/catalog/catalog';
import { drift } from '@cadastre/catalog/drift/drift';
import { type FindOptions, find, type Question } from '@cadastre/catalog/find/find';
import { type ScanOptions, scan } from '@cadastre/catalog/scan/scan';
import { refresh } from '@cadastre/catalog/scan/update';
import { at } from '@cadastre/core/collections';
import { parseFilters } from '@cadastre/cost/parse-filter';
import { SqlSession } from '@cadastre/sql/session';
import { Workspace } from '@cadastre/workspace/workspace';
import { type Content, folderWith, parquet, tempFolder, writeFiles } from './index.ts';

/** A workspace with a lake inside it, driven through the library. */
export class TestLake {
  readonly workspace = new Workspace(tempFolder());

  constructor(readonly root = join(this.workspace.root, 'lake')) {}

  get catalog(): Catalog {
    return new Catalog(this.workspace);
  }

  path(below: string): string {
    return join(this.root, below);
  }

  write(files: Readonly<Record<string, Content>>) {
    return writeFiles(this.root, files);
  }

  scan(options?: ScanOptions, below = '') {
    return scan(this.workspace, this.path(below), options);
  }

  drift() {
    return drift(this.catalog);
  }

  refresh() {
    return refresh(this.workspace);
  }

  find(filters: string, more: Omit<Question, 'filters'> & FindOptions = {}) {
    return find(this.catalog, { filters: parseFilters(filters.split(' ').filter(Boolean)), ...more }, more);
  }

  async sql(statement: string) {
    const session = new SqlSession(this.catalog);
    return session.all(statement).finally(() => session.close());
  }

  /** Each row as a list, with 64-bit integers that fit as plain numbers. */
  async rows(statement: string): Promise<unknown[][]> {
    const small = (value: unknown): unknown =>
      typeof value === 'bigint' && Number.isSafeInteger(Number(value)) ? Number(value) : value;
    return (await this.sql(statement)).map((row) => Object.values(row).map(small));
  }
}

/** Writes a lake and scans it. */
export async function scanned(files: Readonly<Record<string, Content>>, options?: ScanOptions) {
  const lake = new TestLake();
  await lake.write(files);
  return { lake, report: await lake.scan(options) };
}

/** Many Parquet files, quickly: each is a copy of one of ten, whose `id` is 0 to 9 and whose `email` names it. */
export async function copiesAt(paths: readonly string[]): Promise<Record<string, Content>> {
  const row = (id: number) => [`${id}`, parquet(`SELECT ${id} AS id, 'user${id}@example.org' AS email`)] as const;
  const folder = await folderWith(Object.fromEntries(Array.from({ length: 10 }, (_, id) => row(id))));
  const contents = Array.from({ length: 10 }, (_, id) => readFileSync(join(folder, `${id}`)));
  return Object.fromEntries(paths.map((path, i) => [path, at(contents, i % 10)]));
}
