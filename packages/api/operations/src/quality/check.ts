import type { Catalog } from '@cadastre/catalog/catalog';
import type { Diagnostic } from '@cadastre/catalog/contracts/entity-files';
import { TIMESTAMPTZ } from '@cadastre/contract/columns';
import { parserOf } from '@cadastre/contract/values';
import { InputError, PartialTableError } from '@cadastre/core/errors';
import type { EngineName } from '@cadastre/lake/query/row-source';
import * as quality from '@cadastre/quality/check';
import type { AcceptedDrop } from '@cadastre/quality/history';
import { whyHistoryIsReadOnly } from '@cadastre/quality/history/read-only';
import { chosenEngine, trinoRouter } from '@cadastre/trino/choose';
import { CONFIG_FILE } from '@cadastre/workspace/workspace';
import type { Context } from '../context.ts';
import { emitterFor } from '../openlineage/receiver.ts';

export interface CheckOptions extends Omit<quality.CheckOptions, 'now'> {
  /** The clock that ages are taken from. Text without a zone is in UTC, whatever the machine's zone is. */
  readonly now?: Date | string;
  /** Where the scans run. By default, as `cadastre.yaml` says. */
  readonly engine?: EngineName;
}

function clockAt(text: string): Date {
  const nanos = parserOf(TIMESTAMPTZ)(text.toUpperCase());
  if (typeof nanos !== 'bigint')
    throw new InputError(`--now: "${text}" is not a time. Write it as 2024-01-31T08:00:00Z.`);
  return new Date(Number(nanos / 1_000_000n));
}

async function run(catalog: Catalog, options: CheckOptions = {}): Promise<quality.CheckReport> {
  const { entities, failOn, strict, full, engine } = options;
  const now = typeof options.now === 'string' ? clockAt(options.now) : options.now;
  const router: quality.RunOptions['router'] =
    chosenEngine(catalog.workspace, engine) === 'trino'
      ? (local, warn) => trinoRouter(catalog, local, warn)
      : undefined;
  const work = (): Promise<quality.CheckReport> =>
    quality.check(catalog, { entities, now, failOn, strict, full, router });
  const unsent: Diagnostic[] = [];
  const emitter = await emitterFor(catalog.workspace, (message) =>
    unsent.push({ file: CONFIG_FILE, line: null, path: 'openlineage', message }),
  );
  if (!emitter) return work();
  const report = await (await import('../openlineage/check-run.ts')).reportCheck(emitter, catalog, work);
  return { ...report, warnings: [...report.warnings, ...unsent] };
}

/** A report that lacks a table's rows is thrown, so that no caller takes it for whole. */
function whole(report: quality.CheckReport): quality.CheckReport {
  if (report.partial.length > 0) throw new PartialTableError(report.partial.join('\n'), report);
  return report;
}

/** Runs the checks of a catalog's contracts on storage as it is now, and adds the run to the history. */
export async function checkCatalog(catalog: Catalog, options?: CheckOptions): Promise<quality.CheckReport> {
  return whole(await run(catalog, options));
}

export async function check(context: Context, options?: CheckOptions): Promise<quality.CheckReport> {
  const report = await run(await context.catalog(), options);
  const { warnings, webhookError } = report;
  for (const { file, message } of warnings) context.warn(`${file}: ${message}`);
  if (report.run === null)
    context.warnUnrecorded(
      'This run is not in the history, and no webhook is told',
      whyHistoryIsReadOnly(context.workspace()),
    );
  if (webhookError) context.warn(`The webhook was not told: ${webhookError}. The next run will try again.`);
  return whole(report);
}

export interface AcceptOptions {
  /** Kept in the history. */
  readonly reason?: string;
}

export async function acceptDrop(context: Context, entity: string, options: AcceptOptions = {}): Promise<AcceptedDrop> {
  return quality.acceptDrop(await context.catalog(), entity, options.reason);
}
