import { findColumn } from '@cadastre/contract/columns';
import { sameName } from '@cadastre/core/text';
import type { Catalog } from '../catalog.ts';
import type { Entry } from '../entry.ts';
import { inputName } from '../products/majors.ts';

/** The columns of an input that a table's own column shows the values of. Where that is not recorded, it is the one of the same name. */
export function valueSources(catalog: Catalog, entry: Entry, column: string): { entry: Entry; column: string }[] {
  const recorded = Object.entries(entry.columnLineage?.sources ?? {}).find(([own]) => sameName(own, column))?.[1];
  const sources =
    recorded?.filter(({ isIndirect }) => !isIndirect) ?? (entry.inputs ?? []).map((input) => ({ input, column }));
  return sources.flatMap((source) => {
    const [input] = catalog.named(inputName(catalog, entry.madeFrom, source.input));
    return input && findColumn(input.columns, source.column) ? { entry: input, column: source.column } : [];
  });
}
