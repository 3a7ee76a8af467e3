import { isNumeric, kindOf } from '@cadastre/contract/columns';
import type { Relationship } from '@cadastre/contract/contract';
import { at } from '@cadastre/core/collections';
import { count } from '@cadastre/core/text';
import { cast } from '@cadastre/lake/quote';
import type { StoredColumn } from './column.ts';
import { passedIf, type Verdict } from './model.ts';
import type { TableReader } from './table-reader.ts';

/** One end of a relationship. */
export interface End {
  /** As `table.column`. */
  readonly name: string;
  readonly reader: TableReader;
  readonly column: StoredColumn;
}

const familyOf = (type: string): string =>
  isNumeric(type) ? 'number' : /^(date|timestamp)$/.test(kindOf(type)) ? 'time' : type;

/** Counts the rows on the side of the many whose value the other side lacks. A null refers to nothing. */
export async function orphans({ relationship_type: type }: Relationship, source: End, target: End): Promise<Verdict> {
  const [child, parent] = type === 'one-to-many' ? [target, source] : [source, target];
  const isAlike = familyOf(child.column.type) === familyOf(parent.column.type);
  const keys = async ({ reader, column: { value, raw, text } }: End): Promise<string> =>
    `(SELECT ${isAlike ? value : cast(value, 'VARCHAR')} AS key, ${text} AS shown FROM ${await reader.relation()} WHERE ${raw} IS NOT NULL)`;
  const from = `FROM ${await keys(child)} child ANTI JOIN ${await keys(parent)} parent USING (key)`;
  const found = Number(at(await child.reader.engine.texts(`SELECT count(*) ${from}`), 0)[0]);
  // The two columns hold the same kind of value, so one mark covers both.
  const isPersonal = child.column.field.is_pii || parent.column.field.is_pii;
  const samples = found ? await child.reader.samplesOf(`SELECT child.shown ${from} ORDER BY 1`, isPersonal) : [];
  const message = `${count(found, 'orphan')}: rows of ${child.name} with no match in ${parent.name}`;
  return { status: passedIf(found === 0), observed: found, message, samples };
}
