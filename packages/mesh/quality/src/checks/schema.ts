import { isNested } from '@cadastre/contract/columns';
import type { Field, Unchecked } from '@cadastre/contract/contract';
import { type FileRecord, liveRows, type Survey } from '@cadastre/contract/survey';
import { distinct } from '@cadastre/core/collections';
import { nearest } from '@cadastre/core/suggest';
import { count, few, fold, sameName } from '@cadastre/core/text';
import { fileIndexOf } from '@cadastre/cost/file-index';
import { UNTYPED } from '@cadastre/lake/files/reading';
import type { StoredColumn } from './column.ts';
import { misfitIn } from './coverage.ts';
import { fitsField } from './logical.ts';
import { type Cause, type Probe, passedIf, settled, type Verdict } from './model.ts';
import type { TableReader } from './table-reader.ts';

const pathsOf = (files: readonly { readonly path: string }[]): string =>
  few(
    files.map(({ path }) => path),
    3,
  );

export function absentColumn({ name, is_nullable }: Field, { columns }: Survey): Verdict {
  const meant = nearest(
    name,
    columns.map((column) => column.name),
  );
  const message = `no file has the column${is_nullable ? ', which is optional' : ''}${meant ? `; there is ${meant}` : ''}`;
  return { status: passedIf(is_nullable), observed: 'absent', message };
}

/** Checks the files' own types against a field. Text has no type, so there every value has to be one of the field's. */
export function schemaProbe(column: StoredColumn, reader: TableReader): Probe {
  const { field, holders, lacking, raw, value, isText } = column;
  const { is_nullable } = field;
  const declared = isNested(field.data_type) ? field.data_type : (field.logical_type ?? field.data_type);
  const refused = reader.table.survey.unreadable?.find(({ name }) => sameName(name, field.name));
  if (refused) return settled({ status: 'failed', observed: 'unreadable', message: refused.message });
  const types = distinct(holders, ({ type }) => type).filter(({ type }) => type !== UNTYPED);
  const observed = types.map(({ type }) => type).join(', ') || declared;
  const missing = lacking.length > 0 && `missing from ${count(lacking.length, 'file')}: ${pathsOf(lacking)}`;
  const causeIn = (files: readonly FileRecord[]): Cause =>
    reader.cause(new Map(files.map((file) => [file, Math.max(1, liveRows(file))])));
  if (missing && !is_nullable)
    return settled({
      status: 'failed',
      observed: 'absent',
      message: `required, but ${missing}`,
      cause: causeIn(lacking),
    });
  const wrong = isText ? [] : holders.filter(({ type }) => !fitsField(type, field));
  if (wrong[0]) {
    const files = wrong.map(({ file }) => file);
    const message = `${wrong[0].type}, not ${declared}, in ${count(files.length, 'file')}: ${pathsOf(files)}`;
    return settled({ status: 'failed', observed, message, cause: causeIn(files) });
  }
  const read =
    column.rows === 0
      ? 'present, with no values'
      : `reads as ${column.type === 'JSON' && isNested(declared) ? 'JSON' : declared}`;
  const message = `${isText ? read : observed}${missing ? `; optional, and ${missing}` : ''}`;
  const passed: Verdict = { status: 'passed', observed: isText ? declared : observed, message };
  if (value === raw || declared === 'VARCHAR' || (!isText && isNested(column.read.type))) return settled(passed);
  const misfit = misfitIn(column);
  return {
    aggregates: [{ count: misfit }],
    conclude: async ([misfits]) => {
      if (Number(misfits) === 0) return passed;
      const samples = await reader.samples(column, misfit);
      // Where a query has the column in its contract's type, it stops at such a value.
      const queried = reader.queried(column);
      const clauses = queried.value === queried.raw ? undefined : `WHERE ${misfitIn(queried)}`;
      return {
        status: 'failed',
        observed,
        message: `${count(Number(misfits), 'value')} cannot be read as ${declared}`,
        samples,
        cause: reader.cause(await reader.filesWith(misfit), clauses),
      };
    },
  };
}

/** JSON fits a nested logical type whatever it holds, so the types of the members are then not checked. */
export function uncheckedMembers(fields: readonly Field[], reader: TableReader): Unchecked[] {
  return fields.flatMap(({ name, data_type: type, logical_type: logical, severity }) => {
    const hasMembers = logical !== undefined && isNested(type) && type !== 'VARIANT[]';
    const isJson = hasMembers && ['JSON', 'VARCHAR', 'VARIANT'].includes(reader.column(name)?.read.type ?? '');
    return isJson ? { rule: 'member types within JSON', column: name, severity } : [];
  });
}

/** For a table that was opened, which it is only if all its files can be read. */
export function filesVerdict(survey: Survey, fields: readonly Field[]): Verdict {
  const declared = new Set(fields.map(({ name }) => fold(name)));
  const extra = survey.columns.filter(({ name }) => !declared.has(fold(name)));
  const more = extra.length ? `; not in the contract: ${few(extra.map(({ name }) => name))}` : '';
  return { status: 'passed', observed: 0, message: `${count(fileIndexOf(survey).count, 'file')} read${more}` };
}
