import { refuseUnbuilt } from '@cadastre/catalog/products/findings';
import { InputError } from '@cadastre/core/errors';
import { fold } from '@cadastre/core/text';
import { type Located, locate as search } from '@cadastre/product/locate';
import { loggedStatements } from '@cadastre/sql/query-log';
import type { Context } from '../context.ts';
import { reportPolicy } from '../privacy.ts';

export interface LocateOptions {
  /** Look only in columns of this name, and in those that are made from one. By default, in every personal column. */
  readonly column?: string;
}

export interface LocateReport extends Located {
  /** The places in the query log that spell the value. */
  readonly logged: readonly string[];
}

/** The value is neither stored nor repeated in the report. */
export async function locate(context: Context, value: string, { column }: LocateOptions = {}): Promise<LocateReport> {
  if (value.trim() === '') throw new InputError('The value is empty. Give the one to look for.');
  refuseUnbuilt(await context.catalog(), { needsLakes: true });
  const found = await search(await reportPolicy(context), value, column);
  if (found.searched + found.unchecked.length + found.holdings.length === 0)
    throw new InputError(
      column === undefined
        ? 'No asset has a personal column. Name one to look in with --column.'
        : `No asset has a column "${column}". Check its name.`,
    );
  const spelled = `'${fold(value.trim()).replaceAll("'", "''")}'`;
  return {
    ...found,
    logged: loggedStatements(context.workspace()).flatMap(({ sql, place }) =>
      fold(sql).includes(spelled) ? place : [],
    ),
  };
}
