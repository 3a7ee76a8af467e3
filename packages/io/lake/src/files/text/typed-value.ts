import type { Column } from '@cadastre/contract/columns';
import type { TextColumn, TextColumns } from '@cadastre/contract/text-columns';
import { bound, cast, identifier, literal } from '@cadastre/lake/query/quote';
import { typeOption } from '@cadastre/lake/query/refusal';
import { markersOf, withoutMarkers } from './markers.ts';
import { exactValue, familyOf, plainText } from './typed.ts';

const FILE_NAME = '"file name"';

/** SQL that stops a query at a value that is not of its column's type. */
function refusal(name: string, type: string, text: string): string {
  const ambiguity = {
    number: ', --decimal if it can be read in two ways',
    time: ', --date-order if it can be read in two ways',
  }[familyOf(type) as string];
  const advice = `Scan the table with --null if that stands for null${ambiguity ?? ''}, or else give the column another type, in its contract or as in ${typeOption(name, 'VARCHAR')}.`;
  const pieces = [literal(`Column ${name} cannot be read: `), FILE_NAME, literal(' has "'), `left(${text}, 80)`];
  return `error(concat(${pieces}, ${literal(`", which is not exactly of type ${type}. ${advice}`)}))`;
}

/** SQL for a column's text as a type. It needs the rows from `withFileNames`. */
export function typedValue(written: string, { name, type }: Column, { chosen }: TextColumn, file: TextColumns): string {
  const isKnownToFit = chosen?.type === type;
  const text = file.hasMarkers || !chosen ? withoutMarkers(written, markersOf(file.nulls, type)) : written;
  const plain =
    chosen?.isPlain && familyOf(chosen.type) === familyOf(type)
      ? text
      : plainText(text, familyOf(type), chosen?.notation);
  if (isKnownToFit) return cast(plain, type);
  const exact = bound('plain', plain, (one) => exactValue(one, type));
  return `CASE WHEN ${text} IS NOT NULL THEN coalesce(${exact}, ${refusal(name, type, text)}) END`;
}

/** A `FROM` clause whose rows know their file, given what messages call each. */
export function withFileNames(select: string, from: string, names: readonly string[]): string {
  return `FROM (SELECT ${select}, file_index, [${names.map(literal)}][CAST(file_index AS BIGINT) + 1] AS ${FILE_NAME} ${from})`;
}

/** Headers and keys can be any text, so a column goes by its number. */
export const fieldName = (index: number): string => identifier(`field ${index}`);
