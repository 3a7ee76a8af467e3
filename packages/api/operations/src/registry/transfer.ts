import { grouped } from '@cadastre/core/text';
import { type ImportReport, importFrom, type ImportOptions as Options } from '@cadastre/registry/transfer/import';
import { progressCounter, reportProgress } from '@cadastre/system/progress';
import type { Context } from '../context.ts';
import { PRIVATE_MODE, warnIfPublic } from '../private-file.ts';
import { saveText } from '../save-text.ts';
import { withRegistry } from './access.ts';

export type ImportOptions = Omit<Options, 'onProgress'>;

export async function importRecords(
  context: Context,
  inputs: readonly string[],
  { namespace, asIs }: ImportOptions = {},
): Promise<ImportReport> {
  const sources = inputs.map((input) => (/^postgres(ql)?:/i.test(input) ? input : context.path(input)));
  const options = { namespace, asIs, onProgress: (records: number) => reportProgress('records read', records) };
  const report = await withRegistry(context, (registry) => importFrom(registry, sources, options), { create: true });
  if (report.resumedAt) context.step(`Went on from record ${grouped(report.resumedAt + 1)}.`);
  report.warnings.forEach(context.warn);
  return report;
}

export function streamExport<T>(
  context: Context,
  read: (batches: AsyncIterable<readonly string[]>) => Promise<T>,
): Promise<T> {
  const exported = progressCounter('records');
  async function* counted(batches: AsyncIterable<readonly string[]>): AsyncGenerator<readonly string[]> {
    for await (const lines of batches) {
      exported(lines.length);
      yield lines;
    }
  }
  return withRegistry(context, (registry) => read(counted(registry.transfer.export())));
}

export interface Exported {
  readonly output: string;
  readonly records: number;
}

export async function exportRecords(context: Context, output: string): Promise<Exported> {
  let records = 0;
  async function* text(batches: AsyncIterable<readonly string[]>): AsyncGenerator<string> {
    for await (const lines of batches) {
      records += lines.length;
      if (lines.length) yield `${lines.join('\n')}\n`;
    }
  }
  const path = context.path(output);
  await streamExport(context, (batches) => saveText(path, text(batches), PRIVATE_MODE));
  warnIfPublic(context, path);
  return { output, records };
}
