import type { Column } from '@cadastre/contract/columns';
import type { Survey } from '@cadastre/contract/survey';
import { sameName } from '@cadastre/core/text';
import { failure } from './refusal.ts';

/** SQL for a column that is not to be read from the files. */
export function withheld({ unreadable = [] }: Survey, column: Column, needed?: Needed): string | undefined {
  const refused = unreadable.find(({ name }) => sameName(name, column.name));
  if (refused) return failure(refused.message, column.type);
  return needed?.(column) === false
    ? failure(`Column ${column.name} was not expected to be read.`, column.type)
    : undefined;
}

/** False for a column that a statement cannot read, so that no work is done to make it exact. */
export type Needed = (column: Column) => boolean;
