import { type Column, findColumn, kindOf, namesOf } from '@cadastre/contract/columns';
import { type FileRecord, type Finding, type RejectedFile, statsAt } from '@cadastre/contract/survey';
import { normalType } from '@cadastre/contract/type-names';
import { canonical, type Value } from '@cadastre/contract/values';
import { at, memoized } from '@cadastre/core/collections';
import { compareText, count, sameName } from '@cadastre/core/text';
import { type KeyColumn, storedKeyColumn } from '@cadastre/cost/key';
import { PackedRecord } from '../file-index/packed-record.ts';
import type { Parts } from '../files/reading.ts';
import type { TableLocation, TablePlan } from '../tables/format.ts';
import { droppedValues } from '../tables/hive/suggest.ts';
import { templateOfKey } from '../tables/hive/template.ts';
import { derivedKeyColumn } from './derived-key.ts';
import { inferKeyType, keyValue } from './key-values.ts';
import { holders, pathsOf } from './merge.ts';

/** A key column: as declared, else as the files have it if every path agrees with that, else from its values. */
function keyColumn(name: string, values: readonly string[], declared?: Column, stored?: Column): Column {
  if (declared && !declared.isOpen) return declared;
  const agrees =
    stored && kindOf(stored.type) !== 'other' && values.every((v) => keyValue(stored.type, v) !== undefined);
  return agrees ? stored : { name: stored?.name ?? name, type: inferKeyType(name, values) };
}

/** The columns that the user gave a type, as a contract spells them if one does. */
function typedByOption({ options, declared = [] }: TableLocation, key: readonly string[]): Column[] {
  return Object.entries(options?.types ?? {}).flatMap(([given, written]) => {
    const [name, type] = [key.find((one) => sameName(one, given)), normalType(written)];
    return name && type ? { name: findColumn(declared, name)?.name ?? name, type } : [];
  });
}

/** Gives partition values their one spelling, and sets aside files whose values are not of the key's type. */
function typePartitions(
  read: { readonly files: readonly FileRecord[]; readonly rejected: readonly RejectedFile[] },
  key: readonly Column[],
): { files: FileRecord[]; rejected: RejectedFile[] } {
  const typers = key.map(({ type }) => memoized((text: Value) => keyValue(type, text)));
  const typed = (partition: readonly Value[]) => partition.map((text, i) => at(typers, i)(text));
  const rejected = read.rejected.map(({ path, bytes, stamp, outcome, reason, partition }): RejectedFile => {
    const values = key.length > 0 && partition ? typed(partition) : [undefined];
    return {
      path,
      bytes,
      stamp,
      outcome,
      reason,
      ...(!values.includes(undefined) && { partition: values as Value[] }),
    };
  });
  const files: FileRecord[] = [];
  for (const file of read.files) {
    const partition = typed(file.partition);
    const wrong = partition.indexOf(undefined);
    if (wrong < 0) {
      const isSame = partition.every((value, i) => value === file.partition[i]);
      files.push(isSame ? file : PackedRecord.with(file, { partition: partition as Value[] }));
      continue;
    }
    const { name, type } = at(key, wrong);
    const reason =
      `the ${name} in its path is not a value of type ${type}. ` +
      'Give the key another type with --type, read that value as null with --null, or use --exclude';
    rejected.push({ path: file.path, bytes: file.bytes, stamp: file.stamp, outcome: 'failed', reason });
  }
  return { files, rejected };
}

function unreadFindings(rejected: readonly RejectedFile[]): Finding[] {
  const failed = rejected.filter(({ outcome }) => outcome === 'failed').sort((a, b) => compareText(a.path, b.path));
  if (!failed[0]) return [];
  const more = failed.length > 1 ? ` and ${count(failed.length - 1, 'more file')}` : '';
  return [{ code: 'unread-files', message: `it lacks the rows of ${failed[0].path}${more}: ${failed[0].reason}` }];
}

/** Writers cut text bounds short from this length up, so a bound that differs says nothing there. */
const MAY_BE_TRUNCATED = 16;

/** Files whose own copy of a key column differs from their path, as far as their bounds show. */
function keyFindings(parts: Parts, column: Column, position: number): Finding[] {
  const disagreeing = holders(parts, column.name).filter(({ file, index }) => {
    const value = file.partition[position] ?? null;
    const [min = null, max = null, nulls = null] = statsAt(file, index) ?? [];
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

export interface Partitioned extends Parts {
  readonly key: readonly KeyColumn[];
  readonly rejected: readonly RejectedFile[];
  readonly findings: readonly Finding[];
}

/** Types a table's key and its files' partition values. `stored` are the columns that the files themselves hold. */
export function withTypedKey(
  table: TableLocation,
  plan: TablePlan,
  read: Parts & { readonly rejected: readonly RejectedFile[] },
  stored: readonly Column[],
): Partitioned {
  const { schemas } = read;
  const declared = [...typedByOption(table, plan.key), ...(table.declared ?? [])];
  const key = plan.key.map((name, i): KeyColumn => {
    const stated = plan.columns && storedKeyColumn(plan.columns, name);
    if (stated && !('problem' in stated)) return stated;
    const values = [...new Set(read.files.map(({ partition }) => partition[i] ?? null))].filter((v) => v !== null);
    const derived = derivedKeyColumn({ schemas, files: read.files }, stored, name, i);
    if (derived) return derived;
    const recorded = findColumn(read.files[0]?.coverage?.dimensions ?? [], name);
    return keyColumn(name, values, findColumn(declared, name), findColumn(stored, name) ?? recorded);
  });
  const { files, rejected } = typePartitions(read, key);
  const disagreements = key.flatMap((column, position) => keyFindings({ schemas, files }, column, position));
  // Where metadata gives the columns, folders hold no values.
  const dropped = plan.columns
    ? []
    : droppedValues(files, namesOf([...stored, ...key]), templateOfKey(table.options, plan.key));
  return { schemas, files, key, rejected, findings: [...unreadFindings(rejected), ...dropped, ...disagreements] };
}
