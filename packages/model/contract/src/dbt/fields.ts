import { isNested } from '../columns.ts';
import type { Field } from '../contract.ts';
import { logicalTypeOf, type Typing, USUAL_TYPES } from '../logical-types.ts';
import { nearestType } from '../odcs/physical-types.ts';

const UNTYPED: Typing = { data_type: USUAL_TYPES.any, logical_type: 'any' };

/** A column of which nothing is known but its name. Any data fits it. */
export function blankField(name: string): Field {
  return { name, ...UNTYPED, is_nullable: true, null_expectation: 'common' };
}

/** A warehouse's type as the kind of value that it holds, since files in a lake have other widths. `undefined` if it is not known. */
export function typingOf(written: string, adapter: string | undefined): Typing | undefined {
  // These have no fraction in Snowflake, and any in other warehouses.
  const isWhole = adapter === 'snowflake' && /^(number|numeric|decimal)$/i.test(written);
  const type = isWhole ? 'BIGINT' : nearestType(written);
  if (type === undefined) return undefined;
  const logical = logicalTypeOf(type);
  if (type === 'VARIANT' || (type === 'JSON' && /^jsonb?$/i.test(written))) return UNTYPED;
  return { data_type: isNested(type) ? USUAL_TYPES[logical] : type, logical_type: logical };
}
