import type { Field } from '@cadastre/contract/contract';
import type { FileRecord } from '@cadastre/contract/survey';
import type { Value } from '@cadastre/contract/values';
import { at } from '@cadastre/core/collections';
import { clipped, fold } from '@cadastre/core/text';
import type { Engine } from '@cadastre/lake/query/engine';
import type { RowSource } from '@cadastre/lake/query/row-source';
import type { Surveyed } from '@cadastre/lake/survey/survey-path';
import { StoredColumn } from './column.ts';

export const MOST_SAMPLES = 5;
/** Samples are drawn from the first offending rows, so that a check that fails everywhere stops reading early. */
const SAMPLED_ROWS = 1000;

/** Reads a table's rows in the terms of some fields. */
export class TableReader {
  private readonly columns = new Map<string, StoredColumn>();
  private from?: Promise<string>;

  /** `engine` is the one on this machine, for work that reads no rows. */
  constructor(
    readonly engine: Engine,
    readonly table: Surveyed,
    readonly source: RowSource,
    files: readonly FileRecord[],
    fields: readonly Field[],
  ) {
    for (const field of fields) {
      const column = StoredColumn.of(table.survey, files, field, source.dialect);
      if (column) this.columns.set(fold(field.name), column);
    }
  }

  column(name: string): StoredColumn | undefined {
    return this.columns.get(fold(name));
  }

  /** The rows, to follow `FROM`. */
  relation(): Promise<string> {
    const columns = [...this.columns.values()].map(({ read }) => read);
    this.from ??= this.source.relation(columns).then((select) => `(${select})`);
    return this.from;
  }

  /** Answers any number of aggregates in one scan, or in none if there are none. */
  async scan(aggregates: readonly string[]): Promise<Map<string, Value>> {
    const wanted = [...new Set(aggregates)];
    if (wanted.length === 0) return new Map();
    const select = wanted.map(this.source.dialect.shown).join(', ');
    const row = at(await this.source.texts(`SELECT ${select} FROM ${await this.relation()}`), 0);
    return new Map(wanted.map((aggregate, i) => [aggregate, at(row, i)]));
  }

  /** A few of the values that a query gives, or none if they are personal. */
  async samplesOf(select: string, isPersonal: boolean | undefined): Promise<string[]> {
    if (isPersonal) return [];
    const first = `SELECT DISTINCT v FROM (${select} LIMIT ${SAMPLED_ROWS}) t(v) ORDER BY v LIMIT ${MOST_SAMPLES}`;
    const rows = await this.source.texts(`SELECT ${this.source.dialect.shown('v')} FROM (${first}) ORDER BY v`);
    return rows.map(([value]) => clipped(String(value), 200));
  }

  async samples({ raw, field }: StoredColumn, condition: string): Promise<string[]> {
    return this.samplesOf(`SELECT ${raw} FROM ${await this.relation()} WHERE ${condition}`, field.is_pii);
  }
}

/** Counts the rows for which a condition holds. With many aggregates, this is much faster than `FILTER`. */
export function countOf(condition: string): string {
  return `count(CASE WHEN ${condition} THEN true END)`;
}
