import { openCatalog } from '@cadastre/catalog/open';
import { PrivacyPolicy } from '@cadastre/catalog/privacy/policy';
import type { Column } from '@cadastre/contract/columns';
import { InputError } from '@cadastre/core/errors';
import { byteSize } from '@cadastre/core/text';
import { type ConfinedResult, confinedQuery } from '@cadastre/sql/confined/query';
import { readConfig } from '@cadastre/workspace/config';
import { Workspace } from '@cadastre/workspace/workspace';
import { BoundedList, MOST_BYTES, portable } from './bounded.ts';

export interface SqlJob {
  /** The workspace's folder. */
  readonly root: string;
  readonly sql: string;
  readonly limit: number;
}

export interface SqlAnswer extends Pick<ConfinedResult, 'withheld' | 'warnings'> {
  readonly columns: readonly Column[];
  readonly rows: readonly Record<string, unknown>[];
  /** The query has more rows than these. */
  readonly truncated: boolean;
}

const FEWER = 'Select fewer columns, or shorten long values with left() or list_slice()';

async function answerOf({ columns, batches, withheld, warnings }: ConfinedResult, limit: number): Promise<SqlAnswer> {
  const rows = new BoundedList<Record<string, unknown>>(limit, FEWER);
  const objectOf = (row: readonly unknown[]) =>
    Object.fromEntries(columns.map(({ name }, i) => [name, portable(row[i])]));
  for await (const batch of batches) if (!batch.every((row) => rows.add(objectOf(row)))) break;
  if (JSON.stringify(columns).length > MOST_BYTES)
    throw new InputError(`The names and types of the columns are past the limit of ${byteSize(MOST_BYTES)}. ${FEWER}.`);
  return { columns, rows: rows.items, truncated: rows.truncated, withheld, warnings };
}

/** Runs an agent's SQL in this process. */
export async function runSqlJob({ root, sql, limit }: SqlJob): Promise<SqlAnswer> {
  const workspace = new Workspace(root);
  readConfig(workspace);
  const policy = await PrivacyPolicy.now(await openCatalog(workspace), 'member');
  return confinedQuery(policy, sql, (result) => answerOf(result, limit));
}
