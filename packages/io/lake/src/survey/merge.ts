import { type Column, findColumn, indexOfColumn, kindOf } from '@cadastre/contract/columns';
import type { FileRecord, FileSchema, Finding } from '@cadastre/contract/survey';
import { canonical, type Value } from '@cadastre/contract/values';
import { at, distinct, groupBy } from '@cadastre/core/collections';
import { count, few, fold } from '@cadastre/core/text';
import { UNTYPED } from '../files/reading.ts';
import { inferKeyType } from './infer.ts';
import { mergeTypes } from './merge-types.ts';

/** Files as they were read: `partition` is still as the paths have it. */
export interface Parts {
  readonly schemas: readonly FileSchema[];
  readonly files: readonly FileRecord[];
}

const pathsOf = (files: readonly FileRecord[]): string =>
  few(
    files.map(({ path }) => path),
    3,
  );

/** Each file that holds a column, with the column's place in that file. */
function holders({ schemas, files }: Parts, name: string): { file: FileRecord; index: number; type: string }[] {
  const indexes = schemas.map(({ columns }) => indexOfColumn(columns, name));
  if (indexes.every((index) => index < 0)) return [];
  return files.flatMap((file) => {
    const index = at(indexes, file.schema);
    return index < 0 ? [] : { file, index, type: at(at(schemas, file.schema).columns, index).type };
  });
}

function fitsDouble(parts: Parts, name: string): boolean {
  return holders(parts, name).every(({ file, index, type }) => {
    if (!/BIGINT|HUGEINT|DECIMAL/.test(type)) return true;
    const [min, max, nulls] = file.stats[index] ?? [null, null, null];
    const isSmall = (bound: Value): boolean => bound !== null && Math.abs(Number(bound)) < 2 ** 53;
    return file.rows === 0 || nulls === file.rows || (isSmall(min) && isSmall(max));
  });
}

/** The columns of all files, merged by name without case, in the order in which they first appear. */
export function mergeColumns(parts: Parts): Column[] {
  const byName = groupBy(
    parts.schemas.flatMap(({ columns }) => columns),
    ({ name }) => fold(name),
  );
  return [...byName.values()].map((same) => ({
    name: same[0].name,
    type: mergeTypes(
      same.map(({ type }) => type),
      () => fitsDouble(parts, same[0].name),
    ),
  }));
}

/** A key column: as declared, else as the files have it if every path agrees with that, else from its values. */
export function keyColumn(name: string, values: readonly string[], declared?: Column, stored?: Column): Column {
  if (declared) return declared;
  const agrees =
    stored && kindOf(stored.type) !== 'other' && values.every((v) => canonical(stored.type, v) !== undefined);
  return agrees ? stored : { name: stored?.name ?? name, type: inferKeyType(name, values) };
}

export function columnFindings(parts: Parts, column: Column): Finding[] {
  const { name } = column;
  const types = parts.schemas.map(({ columns }) => findColumn(columns, name)?.type);
  const findings: Finding[] = [];
  const lacking = types.includes(undefined) ? parts.files.filter(({ schema }) => !types[schema]) : [];
  if (lacking.length > 0) {
    const message = `column ${name} is missing from ${count(lacking.length, 'file')}, where it reads as null: ${pathsOf(lacking)}`;
    findings.push({ code: 'missing-column', message });
  }
  if (new Set(types.filter((type) => type && type !== UNTYPED)).size > 1) {
    const examples = distinct(holders(parts, name), ({ type }) => type).filter(({ type }) => type !== UNTYPED);
    const where = examples.map(({ type, file }) => `${type} in ${file.path}`).join(', ');
    findings.push({ code: 'mixed-types', message: `column ${name} is ${where}; it reads as ${column.type}` });
  }
  return findings;
}

/** Writers cut text bounds short from this length up, so a bound that differs says nothing there. */
const MAY_BE_TRUNCATED = 16;

/** Files whose own copy of a key column differs from their path, as far as their bounds show. */
export function keyFindings(parts: Parts, column: Column, position: number): Finding[] {
  const disagreeing = holders(parts, column.name).filter(({ file, index }) => {
    const value = file.partition[position] ?? null;
    const [min = null, max = null, nulls = null] = file.stats[index] ?? [];
    if (value === null) return nulls !== null && nulls < file.rows;
    const differs = (bound: Value): boolean =>
      bound !== null &&
      canonical(column.type, bound) !== value &&
      !(kindOf(column.type) === 'text' && bound.length >= MAY_BE_TRUNCATED && value.startsWith(bound.slice(0, -1)));
    return Boolean(nulls) || differs(min) || differs(max);
  });
  if (disagreeing.length === 0) return [];
  const where = pathsOf(disagreeing.map(({ file }) => file));
  const message = `key ${column.name} is also a column, and disagrees with the path in ${where}; the path's value is used`;
  return [{ code: 'key-disagrees', message }];
}

/** One finding for each kind of note on CSV files, with the first file that has it. */
export function csvFindings({ files }: Parts): Finding[] {
  const notes = files.flatMap(({ path, notes = [] }) => notes.map((note) => ({ path, ...note })));
  return [...groupBy(notes, ({ column }) => column).values()].map(([first, ...more]) => ({
    code: 'csv',
    message: `${first.path}: ${first.message}${more.length ? ` (and likewise in ${count(more.length, 'more file')})` : ''}`,
  }));
}
