import type { Cell } from '@cadastre/database/database';
import { MqlError } from '@cadastre/mql/error';
import { QUERY_LIMITS } from '@cadastre/mql/limits';
import type { Definitions } from './definitions.ts';
import type { ListType, Spelling } from './dialect.ts';

/** The parameters of a statement that is being written. */
export class Statement {
  readonly parameters: Cell[] = [];
  private names = 0;
  private joins = 0;

  constructor(
    readonly dialect: Spelling,
    readonly definitions: Definitions,
  ) {}

  bind(value: Cell, type: ListType | 'BOOLEAN' | 'NUMERIC' | 'JSONPATH' = 'TEXT'): string {
    return `$${this.parameters.push(value)}::${type}`;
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
