import { tableTypeOf } from '@cadastre/contract/contract';
import { currentVersion } from '@cadastre/contract/history';
import { InputError, StorageError } from '@cadastre/core/errors';
import { count, few, grouped } from '@cadastre/core/text';
import { withBoundedEngine, withRoom } from '@cadastre/lake/query/bounded';
import type { CheckResult } from '@cadastre/quality/checks/model';
import { gateChecks } from '@cadastre/quality/gate';
import type { KnownTables } from './inputs.ts';
import { type Job, publishCommand } from './job.ts';
import type { Prepared } from './prepare.ts';
import { tableOf } from './versions/parts.ts';

function lineOf({ entity, column, kind, target, message, samples, cause }: CheckResult): string {
  const place = cause?.partitions.length ? `, in ${few(cause.partitions, 3)}` : '';
  const examples = samples.length ? `, such as ${few(samples)}` : '';
  return `${entity}${column ? `.${column}` : ''}: ${kind}${kind === 'sql' ? ` "${target}"` : ''}: ${message}${examples}${place}.`;
}

function rowDrop(job: Job, { base, manifest }: Prepared): string[] {
  const { name, survey, contract, droppedRows = 0 } = manifest;
  const before = base?.manifest;
  if (!before || tableTypeOf(contract) !== 'event') return [];
  if (survey.rows + droppedRows >= before.survey.rows + (before.droppedRows ?? 0)) return [];
  return [
    `${name}: row_count_drop: ${count(survey.rows, 'row')}, down from ${grouped(before.survey.rows)}, and an event table only grows. ` +
      `If that is right, run "${publishCommand(job, '--accept-drop')}".`,
  ];
}

/** Refuses a version that `check` would fail as critical, freshness aside, or that cannot be checked. */
export async function refuseFailing(job: Job, prepared: Prepared, tables: KnownTables): Promise<void> {
  const { base, manifest, parts, data } = prepared;
  if (manifest.fingerprint === base?.manifest.fingerprint) return;
  const hasPassed =
    data.history &&
    currentVersion(data.history).isChecked &&
    JSON.stringify(base?.manifest.contract) === JSON.stringify(manifest.contract);
  const known = new Set(base?.manifest.survey.files.map(({ path }) => path));
  const added = hasPassed ? manifest.survey.files.filter(({ path }) => !known.has(path)) : undefined;
  const candidate = { contract: manifest.contract, table: tableOf(manifest, parts), added };
  const results = await withBoundedEngine(async (engine) => {
    const surroundings = await tables.around(engine, manifest);
    return withRoom(engine, async () => {
      const found = await gateChecks(engine, candidate, surroundings);
      const starved = found.find(
        ({ reason, message }) => reason === 'unreadable' && message.includes('Out of Memory Error'),
      );
      if (starved) throw new StorageError(`${lineOf(starved)} Nothing was published.`);
      return found;
    });
  });
  const critical = results.filter(({ severity }) => severity === 'critical');
  const failures = [...critical.filter(({ status }) => status === 'failed').map(lineOf), ...rowDrop(job, prepared)];
  const unread = critical.filter(({ reason }) => reason === 'unreadable' || reason === 'unreachable').map(lineOf);
  if (failures.length > 0)
    throw new InputError(
      `${failures.join('\n')}\nNothing was published, because the new version would break its contract.`,
    );
  if (unread.length > 0)
    throw new StorageError(
      `${unread.join('\n')}\nNothing was published, because the new version could not be checked.`,
    );
  for (const result of results) {
    if (result.status === 'failed')
      job.warn(`${lineOf(result)} Its severity is ${result.severity}, so it does not stop a publish.`);
    else if (result.reason && !['empty', 'no_values'].includes(result.reason))
      job.warn(`${lineOf(result)} It was not checked.`);
  }
}
