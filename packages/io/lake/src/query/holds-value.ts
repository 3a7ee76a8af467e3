import { type Column, isNested, kindOf } from '@cadastre/contract/columns';
import { canonical } from '@cadastre/contract/values';
import { cast, identifier, literal, typeName } from './quote.ts';

/** The condition that a column holds a value as a person typed it: text in any case, and also as an item of a list, a struct or JSON. */
export function holdsValue({ name, type }: Column, value: string): string {
  const [column, wanted] = [identifier(name), value.trim()];
  if (isNested(type) || type === 'JSON') {
    const leaves = `json_extract_string(${cast(column, 'JSON')}, '$..*')`;
    return `list_contains(list_transform(${leaves}, lambda leaf: lower(trim(leaf))), lower(${literal(wanted)}))`;
  }
  const asText = `lower(trim(${cast(column, 'VARCHAR')})) = lower(${literal(wanted)})`;
  const typed = ['text', 'other'].includes(kindOf(type)) ? undefined : canonical(type, wanted);
  return typed === undefined ? asText : `${column} = TRY_CAST(${literal(typed)} AS ${typeName(type)})`;
}
