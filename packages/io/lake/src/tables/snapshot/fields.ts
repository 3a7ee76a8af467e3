import type { TableField } from '@cadastre/contract/table-metadata';
import { MAX_TYPE_DEPTH } from '@cadastre/contract/type-tree';
import { scaledText } from '@cadastre/contract/values';
import { at } from '@cadastre/core/collections';
import { distinctNames } from '@cadastre/lake/files/parquet/names';
import { structType } from '@cadastre/lake/files/parquet/types';
import { MAX_DIGITS } from '@cadastre/lake/files/physical';
import type { Snapshot } from './plan.ts';
import { unreadableTable } from './refusals.ts';

/** A field's type, before it has a name. */
export type FieldType = Pick<TableField, 'type' | 'children'>;

/** Fields under names that SQL can tell apart. */
export function distinctFields(fields: readonly TableField[]): TableField[] {
  const names = distinctNames(fields.map(({ name }) => name));
  return fields.map((field, i) =>
    field.name === names[i] ? field : { ...field, name: at(names, i), storedName: field.storedName ?? field.name },
  );
}

/** Fields' unsupported types and comments, by name. Both lists are in the order of the fields. */
export function fieldNotes(
  fields: readonly TableField[],
  foreignTypes: readonly unknown[],
  docs: readonly unknown[],
): Pick<Snapshot, 'unsupportedTypes' | 'comments'> {
  const byName = (texts: readonly unknown[]): [string, string][] =>
    texts.flatMap((text, i) => (text && typeof text === 'string' ? [[at(fields, i).name, text]] : []));
  const comments = byName(docs);
  return {
    unsupportedTypes: new Map(byName(foreignTypes)),
    comments: comments.length ? Object.fromEntries(comments) : undefined,
  };
}

export function structOf(fields: readonly TableField[]): FieldType {
  const children = distinctFields(fields);
  // SQL has no struct without fields, and Parquet stores none.
  return children.length ? { type: structType(children), children } : { type: 'VARCHAR' };
}

export const listOf = (element: FieldType): FieldType => ({
  type: `${element.type}[]`,
  children: [{ name: '', ...element }],
});

export function mapOf(key: FieldType, value: FieldType): FieldType {
  return { type: `MAP(${key.type}, ${value.type})`, children: [key, value].map((part) => ({ name: '', ...part })) };
}

export function refuseDepth(depth: number): void {
  if (depth >= MAX_TYPE_DEPTH) throw unreadableTable(`its schema is nested past the limit of ${MAX_TYPE_DEPTH} levels`);
}

/** The SQL type of `decimal(9, 2)`, as both formats spell it. */
export function decimalType(text: string): string | undefined {
  const [, width, scale] = /^decimal\( ?(\d+), ?(\d+) ?\)$/.exec(text) ?? [];
  return Number(width) >= Math.max(1, Number(scale)) && Number(width) <= MAX_DIGITS
    ? `DECIMAL(${Number(width)},${Number(scale)})`
    : undefined;
}

/** Java writes some decimals with an exponent, as in `0E-18`. */
export function withoutExponent(text: string): string {
  const [, whole, fraction = '', exponent] = /^([+-]?\d+)(?:\.(\d+))?e([+-]?\d{1,2})$/i.exec(text) ?? [];
  if (!whole) return text;
  const scale = fraction.length - Number(exponent);
  return scaledText(BigInt(whole + fraction) * 10n ** BigInt(Math.max(0, -scale)), Math.max(0, scale));
}

/** Bytes as text that casts to a BLOB. */
export const blobText = (bytes: Buffer): string => bytes.toString('hex').toUpperCase().replace(/../g, '\\x$&');

export const uuidText = (bytes: Buffer): string =>
  bytes.toString('hex').replace(/^(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-');
