import type { Engine } from '@cadastre/lake/query/engine';
import { localRows, type RowSource } from '@cadastre/lake/query/row-source';
import type { Surveyed } from '@cadastre/lake/survey/survey-path';
import type { Entry } from './entry.ts';

/** A table's files, with its entry if it is an asset. */
export type Part = Surveyed & { readonly entry?: Entry };

/** Puts rows on the chosen engine. */
export type Router = (parts: readonly Part[]) => Promise<RowSource>;

export function localRouter(engine: Engine): Router {
  return async (parts) => localRows(engine, parts);
}
