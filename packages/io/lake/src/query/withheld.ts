import type { Column } from '@cadastre/contract/columns';
import type { Survey } from '@cadastre/contract/survey';
import { sameName } from '@cadastre/core/text';
import type { Needed } from './demand.ts';
import { literal } from './quote.ts';
import { failure } from './refusal.ts';

const unneeded = ({ name }: Column): string => `Column ${name} was not expected to be read.`;

/** SQL for a column that is not to be read from the files. */
export function withheld({ unreadable = [] }: Survey, column: Column, needed?: Needed): string | undefined {
  const refused = unreadable.find(({ name }) => sameName(name, column.name));
  if (refused) return failure(refused.message, column.type);
  return needed?.(column) === false ? failure(unneeded(column), column.type) : undefined;
}

/** A plan shows an expression by its alias, so a column that was not thought to be needed gets one that can be found there. */
export function aliasIfUnneeded(column: Column, value: string): string | undefined {
  return value.includes(literal(unneeded(column)))
    ? `cadastre_unneeded_${Buffer.from(column.name).toString('hex')}`
    : undefined;
}

/** The columns that a plan reads although `withheld` left them out. */
export function unneededIn(plan: string): string[] {
  return [...plan.matchAll(/cadastre_unneeded_([0-9a-f]*)/g)].map(([, hex = '']) => String(Buffer.from(hex, 'hex')));
}
