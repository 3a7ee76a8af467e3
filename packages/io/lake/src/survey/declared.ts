import { type Column, findColumn, kindOf, TIMESTAMPTZ } from '@cadastre/contract/columns';
import type { Survey } from '@cadastre/contract/survey';
import { formatsOf } from '../tables/formats.ts';

function isLossy(from: string, to: string): boolean {
  return (
    (kindOf(from) === 'float' && kindOf(to) === 'integer') ||
    (kindOf(from) === 'timestamp' && to === 'DATE') ||
    (from === TIMESTAMPTZ && kindOf(to) === 'timestamp' && to !== from)
  );
}

/** The declared columns, except that a text file's column keeps its own type where a cast would round or drop part of its values. */
export function withoutLossyTypes<T extends Column>(declared: readonly T[], survey: Survey): readonly T[] {
  if (!formatsOf(survey).file.isText) return declared;
  const safe = declared.map((column) => {
    const stored = survey.schemas.flatMap(({ columns }) => findColumn(columns, column.name)?.type ?? []);
    const own = stored.find((type) => isLossy(type, column.type));
    return own ? { ...column, type: own } : column;
  });
  return safe.every((column, i) => column === declared[i]) ? declared : safe;
}
