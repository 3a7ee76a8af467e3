import { distinct } from '@cadastre/core/collections';
import { compareText } from '@cadastre/core/text';
import type { FileDetail, FileSpec } from '../inputs.ts';
import type { PublicBounds } from '../mesh/public-bounds.ts';
import { didOf, type FileName, type RegistryFile } from '../model.ts';
import type { View } from '../store/change.ts';
import { detailed, extended, linesBySpec, recordOf, rowText } from '../store/file-rows.ts';
import type { Intake, IntakeFile } from '../store/intake.ts';
import { specTexts } from './selection.ts';

const inIdOrder = (files: readonly FileName[]): FileName[] =>
  distinct(files, ({ fid }) => fid).sort((a, b) => compareText(a.fid, b.fid));

function textOf({ row, parents, dataset }: IntakeFile, detail: FileDetail): string {
  return extended(rowText(row, detail.metadata), {
    ...(detail.provenance && { parents: inIdOrder(parents), children: [] }),
    ...(detail.datasets && { datasets: dataset ? [{ namespace: dataset.namespace, name: dataset.name }] : [] }),
  });
}

/** The files that exist, each once, whether they are in the tables or still in the intake. */
export async function lookUp(
  view: View,
  intake: Intake,
  files: readonly FileSpec[],
  detail: FileDetail,
  bounds?: PublicBounds,
): Promise<RegistryFile[]> {
  const specs = specTexts(files);
  const recent = new Set(specs.flatMap((spec) => intake.find(spec) ?? []));
  const lines = await linesBySpec(
    view,
    specs.filter((spec) => !intake.find(spec)),
    detail.metadata,
  );
  const texts = await detailed(view, bounds?.lines(lines) ?? lines, detail);
  const found = new Map<string, RegistryFile>();
  for (const record of [...texts, ...[...recent].map((file) => textOf(file, detail))].map(recordOf)) {
    const newer = intake.childrenOf(record.fid).map((child) => ({ ...child }));
    const file =
      record.children && newer.length ? { ...record, children: inIdOrder([...record.children, ...newer]) } : record;
    found.set(file.fid, file).set(didOf(file), file);
  }
  return [...new Set(specs.flatMap((spec) => found.get(spec) ?? []))];
}
