import { kindOf, TIMESTAMPTZ } from '../columns.ts';
import { normalType } from '../type-names.ts';
import type { Cursor } from './cursor.ts';

const LOGICAL = new Map(
  Object.entries({
    string: 'VARCHAR',
    integer: 'BIGINT',
    number: 'DOUBLE',
    boolean: 'BOOLEAN',
    date: 'DATE',
    timestamp: 'TIMESTAMP',
    time: 'TIME',
  }),
);

/** The formats of numbers, which name a width. */
const WIDTHS = new Map(
  Object.entries({
    i8: 'TINYINT',
    i16: 'SMALLINT',
    i32: 'INTEGER',
    i64: 'BIGINT',
    i128: 'HUGEINT',
    u8: 'UTINYINT',
    u16: 'USMALLINT',
    u32: 'UINTEGER',
    u64: 'UBIGINT',
    f32: 'FLOAT',
    f64: 'DOUBLE',
  }),
);

const nameOf = (property: Cursor): string | undefined =>
  property.key('physicalName').text() ?? property.key('name').text();

function fromLogical(property: Cursor, logical: string | undefined): string | undefined {
  const format = property.key('logicalTypeOptions').key('format');
  const sized = WIDTHS.get(format.peek() ?? '');
  if (sized) return format.take() && sized;
  const [items, members] = [property.key('items'), property.key('properties').items()];
  if (items.exists) return `${typeOf(items)}[]`;
  if (members.length === 0) return LOGICAL.get(logical ?? '');
  return `STRUCT(${members.map((one) => `"${(nameOf(one) ?? '').replaceAll('"', '""')}" ${typeOf(one)}`).join(', ')})`;
}

/** A property's type: its physical one where that is known, and otherwise the nearest to its logical one. */
export function typeOf(property: Cursor): string {
  const physical = property.key('physicalType');
  const [written, logical] = [physical.text(), property.key('logicalType').text()?.toLowerCase()];
  const known = written === undefined ? undefined : normalType(written);
  const derived = known ?? fromLogical(property, logical);
  const isNested = logical === 'array' || logical === 'object';
  const type =
    derived ?? (isNested && /^(array|list|object|struct|record|map|)$/i.test(written ?? '') ? 'JSON' : 'VARCHAR');
  const saysMore = !(derived && /^(array|list|object|struct|record|number)$/i.test(written ?? ''));
  if (written !== undefined && !known && saysMore)
    physical.lose(`the type "${written}" is not known, and became ${type}`);
  if (written === undefined && !derived) property.key('name').lose(`its type is not given in full, and became ${type}`);

  const options = property.key('logicalTypeOptions');
  if (WIDTHS.get(options.key('format').peek() ?? '') === type) options.key('format').take();
  const isZoned = kindOf(type) === 'timestamp' && options.key('timezone').flag();
  return isZoned ? TIMESTAMPTZ : type;
}
