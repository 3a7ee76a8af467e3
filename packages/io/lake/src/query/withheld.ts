import type { Column } from '@cadastre/contract/columns';
import type { Survey } from '@cadastre/contract/survey';
import { sameName } from '@cadastre/core/text';
import type { Needed } from './demand.ts';
import { failure } from './refusal.ts';

/** SQL for a column that is not to be read from the files. */
export function withheld({ unreadable = [] }: Survey, column: Column, needed?: Needed): string | undefined {
  const refused = unreadable.find(({ name }) => sameName(name, column.name));
  if (refused) return failure(refused.message, column.type);
  return needed?.(column) === false
    ? failure(`Column ${column.name} was not expected to be read.`, column.type)
    : undefined;
}

/** The columns that a plan in JSON reads although `withheld` left them out. */
export function unexpectedIn(plan: string): string[] {
  const found = plan.matchAll(/"Column ((?:[^"\\]|\\.)*) was not expected to be read\."/g);
  return [...found].map(([, name]) => JSON.parse(`"${name}"`));
}
