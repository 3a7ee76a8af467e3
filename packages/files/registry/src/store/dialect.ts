import type { Metadata } from '@cadastre/core/json';
import type { Cell } from '@cadastre/database/database';
import { MqlError } from '@cadastre/mql/error';
import { QUERY_LIMITS } from '@cadastre/mql/limits';
import type { Pattern } from '@cadastre/mql/patterns';
import type { Condition } from '@cadastre/mql/plan';
import type { RegistryFile } from '../model.ts';
import type { Definitions, KeyRecord } from './definitions.ts';

/** A file with the number by which the tables refer to it. */
export interface FileRow extends RegistryFile {
  readonly no: number;
  readonly metadata: Metadata;
}

/** A query for file numbers, as `no`. */
export interface FileSet {
  readonly set: string;
  readonly negated?: boolean;
  /** It also has each file's `size`, null if the file is retired, and holds a file once or perhaps more often. */
  readonly sized?: 'once' | 'repeated';
}

/** One thing that a file must satisfy: a test of the row `f` of `files`, being in a set, or not being retired. */
export type Term = RowTest | FileSet | 'live';

export interface RowTest {
  readonly sql: string;
  /** It names files that an index finds. */
  readonly isLookUp?: boolean;
}

export type MetadataCondition = Extract<Condition, { key: string }>;

export type ListType = 'TEXT' | 'INTEGER' | 'BIGINT' | 'DOUBLE PRECISION' | 'BOOLEAN';

/** The SQL that differs between the stores. */
export interface Dialect {
  /** Of the row `f`. */
  readonly did: string;
  /** A test of `f` in a form that does not keep the files from being found through an index. */
  besideIndex?(test: string): string;
  among(value: string, values: readonly Cell[], type: ListType, statement: Statement): string;
  /** A test for some values of an indexed column of `files`, where `among` would pass the index by. */
  byIndex?(column: string, values: readonly string[]): string | undefined;
  outside(value: string, set: string): string;
  matches(text: string, pattern: Pattern, statement: Statement): string;
  /** A value as JSON text, or null. */
  json(value: string): string;
  metadataTerm(condition: MetadataCondition, statement: Statement): Term;
  /** Fewer terms than there are tests, for metadata tests that are joined by `and` or by `or`, where that is faster. */
  combinedTerms?(kind: 'and' | 'or', conditions: readonly Condition[], statement: Statement): Term[] | undefined;
  /** What to sort `f` by for a metadata key: the number's parts, then the text. */
  sortValues(key: string, statement: Statement): { readonly join: string; readonly values: readonly string[] };
  members(datasets: string): FileSet;
  keysOf(files: string): string;
  /** A query for the JSON text of a key's value in each file that has it, as `value`, with the file's `no`. */
  valuesOf(key: string, statement: Statement): string;
}

export type FileSize = Pick<FileRow, 'no' | 'size' | 'retired'>;

/** The parameters of a statement that is being written. */
export class Statement {
  readonly parameters: Cell[] = [];
  /** The keys whose records it relies on. */
  readonly keys = new Map<string, KeyRecord | undefined>();
  private names = 0;
  private joins = 0;

  constructor(
    readonly dialect: Dialect,
    readonly definitions: Definitions,
  ) {}

  bind(value: Cell, type: ListType | 'NUMERIC' | 'JSONPATH' = 'TEXT'): string {
    return `$${this.parameters.push(value)}::${type}`;
  }

  key(name: string): KeyRecord | undefined {
    const record = this.definitions.key.get(name);
    this.keys.set(name, record);
    return record;
  }

  among(value: string, values: readonly Cell[], type: ListType = 'TEXT'): string {
    if (values.length === 0) return 'false';
    if (values.length === 1) return `${value} = ${this.bind(values[0] as Cell, type)}`;
    return this.dialect.among(value, values, type, this);
  }

  /** The time to plan a statement grows steeply with its joins, and planning cannot be interrupted. */
  countJoin(): void {
    if (++this.joins <= QUERY_LIMITS.joins) return;
    throw new MqlError(
      'meaning',
      `A query may combine ${QUERY_LIMITS.joins} sets of files. Save a part of it as a dataset.`,
    );
  }

  alias(): string {
    return `t${this.names++}`;
  }
}

/** Joined in halves, because a long flat chain is a deep tree to a parser. */
export function joined(parts: readonly string[], operator: string, empty: string): string {
  if (parts.length < 2) return parts[0] ?? empty;
  if (parts.length <= 16) return `(${parts.join(` ${operator} `)})`;
  const half = parts.length >> 1;
  return `(${joined(parts.slice(0, half), operator, empty)} ${operator} ${joined(parts.slice(half), operator, empty)})`;
}

export const allOf = (parts: readonly string[]): string => joined(parts, 'AND', 'true');
export const anyOf = (parts: readonly string[]): string => joined(parts, 'OR', 'false');
