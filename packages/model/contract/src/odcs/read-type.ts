import { isNested, kindOf, TIMESTAMPTZ } from '../columns.ts';
import { type Constraints, LOGICAL_TYPES, type LogicalType } from '../contract.ts';
import { isOfLogicalType, isTemporal, logicalTypeOf, type Typing, USUAL_TYPES } from '../logical-types.ts';
import { normalType } from '../type-names.ts';
import type { Cursor } from './cursor.ts';
import { nearestType } from './physical-types.ts';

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
    u128: 'HUGEINT',
    f32: 'FLOAT',
    f64: 'DOUBLE',
  }),
);

/** The versions differ in one type: 3.0 has only `date` for dates, timestamps and times. */
export type Version = '3.0' | '3.1';

const formatOf = (property: Cursor): Cursor => property.key('logicalTypeOptions').key('format');

/** An integer's format limits its values, however wide the type that stores them. */
export function formatBounds(property: Cursor): Constraints {
  const [, sign, width] = /^([iu])(8|16|32|64|128)$/.exec(formatOf(property).peek() ?? '') ?? [];
  const bits = Number(width);
  if (sign === 'u') return { min: 0, max: bits < 64 ? 2 ** bits - 1 : undefined };
  return bits < 64 ? { min: -(2 ** (bits - 1)), max: 2 ** (bits - 1) - 1 } : {};
}

/** A member's type, such that its logical type follows from it. VARIANT stands for any. */
function memberType(member: Cursor, version: Version): string {
  const { data_type: type, logical_type: logical = logicalTypeOf(type) } = typingOf(member, version);
  if (logical === 'any' || !isOfLogicalType(type, logical)) return 'VARIANT';
  return logical === logicalTypeOf(type) ? type : logical === 'array' ? 'VARIANT[]' : USUAL_TYPES[logical];
}

function shapeOf(property: Cursor, version: Version): string | undefined {
  const [items, members] = [property.key('items'), property.key('properties').items()];
  if (items.exists) return `${memberType(items, version)}[]`;
  const parts = members.map((member) => {
    const name = member.key('physicalName').text() ?? member.key('name').text() ?? '';
    return `"${name.replaceAll('"', '""')}" ${memberType(member, version)}`;
  });
  return parts.length ? `STRUCT(${parts.join(', ')})` : undefined;
}

/** The logical type that is written down, or else the one that the physical type belongs to. */
function logicalOf(property: Cursor, version: Version, physical: string | undefined): LogicalType {
  const word = (property.custom('logicalType').text() ?? property.key('logicalType').peek())?.toLowerCase();
  const stated = LOGICAL_TYPES.find((type) => type === word);
  if (word !== undefined && !stated) property.key('logicalType').lose(`"${word}" is no logical type of the standard`);
  property.key('logicalType').take();
  const own = physical === undefined || physical === 'VARIANT' ? 'any' : logicalTypeOf(physical);
  // Oracle's DATE has a time of day.
  if (!stated) return own === 'date' ? 'temporal' : own;
  if (!isTemporal(stated)) return stated;
  const format = formatOf(property)
    .peek()
    ?.replace(/'[^']*'/g, '');
  const isYearLast = stated !== 'time' && format !== undefined && !/^([yuY]{4}|[Hh])/.test(format);
  // Such values are the source system's own spelling, so all that can be asked of them is its type.
  if ((own === 'string' && isYearLast) || (own === 'integer' && (isYearLast || stated === 'time'))) return own;
  const hasTime = version === '3.0' || own === 'timestamp' || own === 'time' || /[Hh]/.test(format ?? '');
  return stated === 'date' && hasTime ? 'temporal' : stated;
}

function fromFormat(format: Cursor, logical: LogicalType): string | undefined {
  const written = format.peek() ?? '';
  if (logical !== 'temporal') return WIDTHS.get(written);
  return /^[Hh]/.test(written) ? 'TIME' : written && !/[Hh]/.test(written) ? 'DATE' : undefined;
}

/** A property's types. The logical one decides what fits, unless Cadastre wrote the document from an exact type. */
export function typingOf(property: Cursor, version: Version): Typing {
  const [physical, format] = [property.key('physicalType'), formatOf(property)];
  const written = physical.text();
  const exact = property.custom('exactType').flag() && normalType(written ?? '');
  const options = property.key('logicalTypeOptions');
  const isZoned = (type: string): boolean => kindOf(type) === 'timestamp' && options.key('timezone').flag() === true;
  if (exact) {
    property.key('logicalType').take();
    // Its members are listed for other readers, and say nothing more of the type.
    shapeOf(property, version);
    return { data_type: isZoned(exact) ? TIMESTAMPTZ : exact };
  }

  const known = written === undefined ? undefined : nearestType(written);
  const shape = shapeOf(property, version);
  const logical = logicalOf(property, version, shape ?? known);
  // The members that a physical type lists are the source system's words too.
  const own = known && isNested(known) ? undefined : known;
  const isVague = logical === 'integer' && own === 'DOUBLE' && !normalType(written ?? '');
  const sized = fromFormat(format, logical);
  const type = shape ?? (logical === 'temporal' ? (own ?? sized) : (sized ?? (isVague ? undefined : own)));
  const nearest = type ?? USUAL_TYPES[logical];
  if (WIDTHS.has(format.peek() ?? '')) format.take();
  if (written !== undefined && !known && !shape)
    physical.lose(`the type "${written}" is not known, so any ${logical === 'any' ? '' : `${logical} `}type fits`);
  if (written === undefined && logical === 'any') property.key('name').lose('it has no type, so any type fits');
  return { data_type: isZoned(nearest) ? TIMESTAMPTZ : nearest, logical_type: logical };
}
