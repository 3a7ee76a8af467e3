import { type Column, findColumn, isNested, kindOf, TIMESTAMPTZ } from '@cadastre/contract/columns';
import type { FileRecord, Finding } from '@cadastre/contract/survey';
import { leavesOf, typeText, UNTYPED } from '@cadastre/contract/type-tree';
import { at, distinct, groupBy } from '@cadastre/core/collections';
import { clipped, count, few, fold } from '@cadastre/core/text';
import { DURATIONS, isWideDecimal, NANOSECOND_TIMES } from '../files/physical.ts';
import type { Parts } from '../files/reading.ts';
import { refusal, typeAdvice, typeOption } from '../query/refusal.ts';
import { type Evidence, evidenceOf, typeOfValues } from './evidence.ts';
import { hasValues, mergeTrees } from './merge-types.ts';

export { holders } from './evidence.ts';

export const pathsOf = (files: readonly FileRecord[]): string =>
  few(
    files.map(({ path }) => path),
    3,
  );

export interface MergedColumn extends Column {
  /** Why no type holds its values, as a whole message. */
  readonly refusal?: string;
  /** What a reader should know of its type. */
  readonly remark?: string;
}

const MAX_TYPE_LENGTH = 200;

/** Each type that has values, with the first file that gives it. */
function examplesOf(evidence: readonly Evidence[]): string[] {
  return evidence
    .filter(({ tree }) => hasValues(tree))
    .map(({ tree, holders }) => {
      const { file } = holders.find((holder) => typeOfValues(holder) !== UNTYPED) ?? at(holders, 0);
      return `${clipped(typeText(tree), MAX_TYPE_LENGTH)} in ${file.path}`;
    });
}

/** Says so where the files differ, or where the type is not the one that they seem to have. */
function remarkOn(name: string, type: string, evidence: readonly Evidence[]): string | undefined {
  const leaves = evidence.flatMap(({ tree }) => leavesOf(tree)).filter(({ isEmpty }) => !isEmpty);
  const fine = leaves.filter(({ hasNanoseconds }) => hasNanoseconds).map((leaf) => leaf.type);
  const isInstant = (leaf: { type: string }): boolean =>
    kindOf(NANOSECOND_TIMES.get(leaf.type) ?? leaf.type) === 'timestamp';
  const zones = new Set(leaves.filter(isInstant).map((leaf) => [TIMESTAMPTZ, 'TIMESTAMPTZ_NS'].includes(leaf.type)));
  const notes = [
    leaves.some((leaf) => isWideDecimal(leaf.type)) &&
      `a query fails on a value with more digits, which ${typeOption(name, isNested(type) ? 'JSON' : 'VARCHAR')} would keep`,
    fine.some((one) => DURATIONS.has(one)) && 'the numbers are nanoseconds, which an INTERVAL would cut',
    fine.some((one) => one.includes('TZ')) && 'the times are in UTC, since no type has both a zone and nanoseconds',
    !isNested(type) && zones.size > 1 && 'times without a zone are taken as UTC',
  ].filter(Boolean);
  const examples = examplesOf(evidence);
  // Durations in other units have one plain type, and read alike.
  const isMixed =
    new Set(evidence.flatMap(({ tree, holders }) => (hasValues(tree) ? at(holders, 0).type : []))).size > 1;
  if (!isMixed && notes.length === 0) return undefined;
  const readsAs = `it reads as ${clipped(type, MAX_TYPE_LENGTH)}`;
  return [`column ${name} is ${few(examples)}`, readsAs, ...notes].join('; ');
}

function mergeColumn(parts: Parts, name: string, isText: boolean): MergedColumn {
  const evidence = evidenceOf(parts, name);
  const { type, isRefused } = mergeTrees(
    evidence.map(({ tree }) => tree),
    { isText },
  );
  if (!isRefused) return { name, type, remark: remarkOn(name, type, evidence) };
  const cause = `it is ${few(examplesOf(evidence))}, and no type holds all its values`;
  const stored = evidence.map(({ tree }) => typeText(tree));
  return { name, type, refusal: refusal(name, cause, typeAdvice(name, ...stored)) };
}

/** The columns of all files, merged by name without case, in the order in which they first appear. */
export function mergeColumns(parts: Parts, isText = false): MergedColumn[] {
  const byName = groupBy(
    parts.schemas.flatMap(({ columns }) => columns),
    ({ name }) => fold(name),
  );
  return [...byName.values()].map((same) => {
    const [{ name, type }] = same;
    const isPlain = !isNested(type) && type !== UNTYPED && same.every((one) => one.type === type && !one.physical);
    return isPlain ? { name, type } : mergeColumn(parts, name, isText);
  });
}

/** For each column that a file has in a form that cannot be decoded, by its folded name, the message that refuses it. */
export function undecodableColumns({ schemas, files }: Parts): Map<string, string> {
  const found = files
    .filter(({ leaves }) => leaves)
    .flatMap((file) =>
      (file.leaves ?? []).flatMap(([index, , fact]) =>
        typeof fact === 'string' || !fact.unreadable
          ? []
          : { file, name: at(at(schemas, file.schema).columns, index).name, ...fact },
      ),
    );
  return new Map(
    [...groupBy(found, ({ name }) => fold(name))].map(([folded, same]) => {
      const [{ name, unreadable }] = same;
      const where = pathsOf(distinct(same, ({ file }) => file.path).map(({ file }) => file));
      const advice = 'Select the other columns, or leave out such files with "cadastre scan --exclude".';
      return [folded, refusal(name, `it is ${unreadable} in ${where}`, advice)];
    }),
  );
}

/** Where files lack a column, or have it under a name that could not be kept. */
export function nameFindings(parts: Parts, { name }: Column): Finding[] {
  const stored = parts.schemas.map(({ columns }) => findColumn(columns, name));
  const findings: Finding[] = [];
  const lacking = stored.includes(undefined) ? parts.files.filter(({ schema }) => !stored[schema]) : [];
  if (lacking.length > 0) {
    const message = `column ${name} is missing from ${count(lacking.length, 'file')}, where it reads as null: ${pathsOf(lacking)}`;
    findings.push({ code: 'missing-column', message });
  }
  const original = stored.find((column) => column?.original !== undefined)?.original;
  if (original !== undefined) {
    const where = pathsOf(parts.files.filter(({ schema }) => stored[schema]?.original !== undefined));
    const why = original ? `is "${original}", which clashes with another name,` : 'has no name';
    findings.push({ code: 'layout', message: `column ${name} ${why} in ${where}` });
  }
  return findings;
}
