import { statSync } from 'node:fs';
import { isAbsolute, resolve } from 'node:path';
import { InputError } from '@cadastre/core/errors';
import { fileSpecOf } from '@cadastre/cost/layout';
import type { Engine } from '@cadastre/lake/query/engine';
import { literal } from '@cadastre/lake/query/quote';
import { readWith } from '@cadastre/lake/survey/read-with';
import { listTable, tableAt } from '@cadastre/lake/tables/listing';
import { sha256Of } from '@cadastre/storage/checksum';
import { DiskStorage } from '@cadastre/storage/disk/disk';
import { isLocal } from '@cadastre/storage/schemes';
import { MissingError, type Storage, type StoredFile } from '@cadastre/storage/storage';
import { shortPath } from '@cadastre/system/paths';
import type { FileRows } from '../define.ts';
import { hashOf } from '../hash.ts';
import type { Plan } from '../plan.ts';
import { fileOf, type Surroundings, statementOf } from './source.ts';
import { sqlReads } from './sql-reads.ts';

/** Functions that only word a message or say when a check runs. */
const HARMLESS = ['error', 'when'];

/** A schema as text, or `undefined` if it has code of the user's, which may give other results from one day to the next. */
function schemaText({ product }: Plan): string | undefined {
  let hasCode = false;
  const seen = new Map<unknown, number>();
  const text = JSON.stringify({ schema: product.schema }, function (this: Record<string, unknown>, key, shown) {
    const value = this[key] as { _zod?: { def: { check?: string } } } | null;
    if (seen.has(value)) return seen.get(value);
    if (value?._zod) {
      seen.set(value, seen.size);
      hasCode ||= value._zod.def.check === 'custom';
      return value._zod.def;
    }
    hasCode ||= typeof value === 'function' && !HARMLESS.includes(key);
    return typeof value === 'bigint' || value instanceof RegExp ? String(value) : shown;
  });
  return hasCode ? undefined : text;
}

/** A file on disk goes by its bytes, because a checkout or a download gives it a new time. */
async function contentsOf(storage: Storage, files: readonly StoredFile[]): Promise<unknown[]> {
  const contents: unknown[] = [];
  for (const file of files.toSorted((a, b) => (a.path < b.path ? -1 : 1)))
    contents.push(file.path, isLocal(storage.location) && !file.fault ? await sha256Of(storage, file) : file.stamp);
  return contents;
}

async function fileFacts(rows: FileRows, surroundings: Surroundings): Promise<unknown> {
  const { location, options } = fileOf(rows, surroundings);
  try {
    const table = { ...(await tableAt(location)), options };
    return [readWith(table), await contentsOf(table.storage, await listTable(table))];
  } catch (error) {
    // Reading the rows says so.
    if (error instanceof MissingError) return undefined;
    throw error;
  }
}

async function sqlFacts(engine: Engine, plan: Plan, sql: string, { folder, inputs }: Surroundings): Promise<unknown> {
  const { paths, isRepeatable } = await sqlReads(
    engine,
    statementOf(sql),
    inputs.map(({ version }) => version.name),
  );
  const matches = async (pattern: string): Promise<string[]> =>
    (await engine.texts(`SELECT file FROM glob(${literal(pattern)})`)).map(([file]) => resolve(String(file)));
  const inFolder = (path: string): string => (isAbsolute(path) ? path : `${folder.replace(/[*?[]/g, '[$&]')}/${path}`);
  const files: StoredFile[] = [];
  let isWhole = true;
  for (const path of paths) {
    const own = isLocal(path) ? await matches(inFolder(path)) : [];
    // The engine looks in the current folder first, and cannot be told not to.
    const [other] = isLocal(path) && own.length > 0 ? (await matches(path)).filter((file) => !own.includes(file)) : [];
    if (other) {
      throw new InputError(
        `${plan.product.name}: its SQL names ${path}, which is both in its folder and in the current one. ` +
          `Run the command in ${shortPath(folder)}, or rename one.`,
      );
    }
    isWhole &&= own.length > 0;
    files.push(...own.map((file) => ({ path: shortPath(file, folder), bytes: statSync(file).size })));
  }
  if (!isRepeatable || !isWhole) return undefined;
  const absolute = files.map((file) => ({ ...file, path: resolve(folder, file.path) }));
  const contents = await contentsOf(new DiskStorage(''), absolute);
  return [sql, files.map(({ path }) => path).sort(), contents.filter((_, i) => i % 2 === 1)];
}

/**
 * A hash of all that decides a product's rows, or `undefined` if only reading them can tell whether they have changed.
 * `described` is what the manifest says besides the files.
 */
export async function sourcesDigest(
  engine: Engine,
  plan: Plan,
  described: object,
  surroundings: Surroundings,
): Promise<string | undefined> {
  const { rows, mode } = plan.product;
  if (typeof rows === 'function' || Symbol.iterator in rows || Symbol.asyncIterator in rows) return undefined;
  const schema = schemaText(plan);
  if ('file' in rows && schema === undefined) return undefined;
  const facts = await ('file' in rows ? fileFacts(rows, surroundings) : sqlFacts(engine, plan, rows.sql, surroundings));
  if (schema === undefined || facts === undefined) return undefined;
  const inputs = surroundings.inputs.map(({ version, digest }) => [version.name, digest]);
  return hashOf([
    described,
    mode,
    plan.key,
    plan.dimensions,
    schema,
    facts,
    inputs,
    ...Object.entries(fileSpecOf(plan)),
  ]);
}
