import { specOf, type TableLayout } from '@cadastre/cost/layout';
import { definitionLines } from '@cadastre/cost/layout-text';
import type { Surveyed } from '@cadastre/lake/survey/survey-path';
import { isCatalogUrl } from '@cadastre/storage/schemes';
import { type Catalog, tableFormatOf } from '../catalog.ts';
import type { Entry } from '../entry.ts';

/** What to do for an asset whose files are another's to write. */
export interface Handover {
  /** Its owner puts these lines in its definition, and publishes again. */
  readonly product?: { readonly folder: string; readonly line: string };
  /** The engine of a Delta or Iceberg table takes these. */
  readonly engine?: { readonly title: string; readonly statements: readonly string[] };
}

/** With no layout, it is for merging small files. */
export async function handoverOf(
  { workspace }: Catalog,
  entry: Entry,
  { storage, survey }: Surveyed,
  layout?: TableLayout,
): Promise<Handover> {
  const [{ origin }, { ownEngine }] = [entry, tableFormatOf({ ...entry, format: survey.format })];
  if (origin.kind === 'package') {
    const line = layout ? definitionLines(specOf(layout)).join('\n') : '';
    return { product: { folder: workspace.absolute(origin.source), line } };
  }
  if (!ownEngine) return {};
  const name = (isCatalogUrl(origin.source) ? origin.path : entry.name).split('/');
  const statements = await ownEngine.statements({ name, location: storage.location, survey, layout });
  return { engine: { title: ownEngine.title, statements } };
}
