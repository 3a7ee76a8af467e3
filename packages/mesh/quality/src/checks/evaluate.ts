import type { Contracts, Entity, Target } from '@cadastre/catalog/contracts/contracts';
import type { Router } from '@cadastre/catalog/router';
import { findColumn } from '@cadastre/contract/columns';
import type { Field, Relationship } from '@cadastre/contract/contract';
import { columnsIn } from '@cadastre/contract/table-rules';
import type { Value } from '@cadastre/contract/values';
import { at } from '@cadastre/core/collections';
import { StorageError } from '@cadastre/core/errors';
import { count, grouped, sameName } from '@cadastre/core/text';
import { fileIndexOf } from '@cadastre/cost/file-index';
import { damageBehind } from '@cadastre/lake/query/damage';
import { type Engine, engineFailure } from '@cadastre/lake/query/engine';
import type { Surveyed } from '@cadastre/lake/survey/survey-path';
import { formatsOf } from '@cadastre/lake/tables/formats';
import { type Derived, deriveChecks } from './derive.ts';
import { ageless, freshnessProbe } from './freshness.ts';
import { type CheckResult, notEvaluated, type Probe, passedIf, settled, type Verdict } from './model.ts';
import type { Opened, Unopened } from './open.ts';
import { orphans } from './relationship.ts';
import { withRoundingWarning } from './rounding.ts';
import { valueProbe } from './rules.ts';
import { absentColumn, filesVerdict, schemaProbe, uncheckedMembers } from './schema.ts';
import { TableReader } from './table-reader.ts';

export interface Context {
  readonly contracts: Pick<Contracts, 'target'>;
  /** Which columns of a table may not be quoted. */
  readonly policy: {
    table(target: Target): {
      withholds(column: string): boolean;
      readonly marks: { readonly personal: readonly string[] };
    };
  };
  readonly engine: Engine;
  readonly now: Date;
  open(target: Target): Promise<Opened>;
  /** Chooses the engine that scans a table. */
  readonly route: Router;
  /** The rows that an entity had at its last good run. */
  baseline(entity: string): number | undefined;
  /** The rows that a product has dropped on purpose. */
  droppedRows(entity: Entity): number | undefined;
  /** Gathers the refusals of tables that a check needed and that can be read only in part. */
  readonly partial: Set<string>;
}

function withoutTable({ partial }: Context, { state, message }: Unopened): Verdict {
  if (state !== 'partial') return notEvaluated(state === 'unreachable' ? 'unreachable' : 'no_table', message);
  partial.add(message);
  return notEvaluated('unreadable', message);
}

async function damageIn({ table }: TableReader, error: unknown): Promise<Unopened | undefined> {
  const damage = await damageBehind(error, table, await fileIndexOf(table.survey).all());
  return damage && { state: 'partial', message: damage.message, unread: 1 };
}

/** The engine's words can quote a row, so of a table with personal data only the kind of error is told. */
function failure(error: unknown, entity: Entity, { policy }: Context): Verdict {
  const cause = engineFailure(error);
  const [line = ''] = cause.message.split('\n');
  const words = policy.table(entity).marks.personal.length > 0 ? line.replace(/:.*/, '') : line;
  return notEvaluated(
    cause instanceof StorageError ? 'unreachable' : 'unreadable',
    `the rows cannot be read: ${words}`,
  );
}

/** No sample is drawn from a column whose values are withheld, whichever contract marks it. */
function withMarks(field: Field, target: Target, { policy }: Context): Field {
  return policy.table(target).withholds(field.name) ? { ...field, is_pii: true } : field;
}

async function readerOf(
  context: Context,
  table: Surveyed,
  { entry }: Target,
  fields: readonly Field[],
): Promise<TableReader> {
  const source = await context.route([{ ...table, entry }]);
  return new TableReader(context.engine, table, source, await fileIndexOf(table.survey).all(), fields);
}

/** Rows that a product dropped on purpose count as if they were still there. */
function rowCount(entity: string, kept: number, baseline: number | undefined, dropped = 0): Verdict {
  const rows = kept + dropped;
  const found = count(rows, 'row') + (dropped ? `, counting ${grouped(dropped)} that were dropped on purpose` : '');
  const message =
    baseline === undefined
      ? `${found}; the first run, which sets the baseline`
      : rows >= baseline
        ? `${found}; the last good run had ${grouped(baseline)}`
        : `${found}, down from ${grouped(baseline)}. If that is right, run "cadastre accept-drop ${entity}"`;
  return { status: passedIf(rows >= (baseline ?? 0)), observed: rows, threshold: baseline ?? null, message };
}

async function relationshipVerdict(context: Context, entity: Entity, reader: TableReader, link: Relationship) {
  const { target_table } = link;
  const [[source_column = '', more], [target_column = '']] = [
    columnsIn(link.source_column),
    columnsIn(link.target_column),
  ];
  if (more) return notEvaluated('unsupported', 'no check runs a relationship of several columns');
  const column = reader.column(source_column);
  if (!column) return notEvaluated('no_column', `no file has the column ${source_column}`);
  const target = context.contracts.target(target_table);
  if (!target) return notEvaluated('no_table', `no entity or asset is named ${target_table}`);
  const opened = await context.open(target);
  if (opened.state !== 'open') return withoutTable(context, opened);

  const { survey } = opened;
  const isText = formatsOf(survey).file.isText || survey.partitionKey.some((name) => sameName(name, target_column));
  const field: Field = target.declaration?.contract?.fields.find(({ name }) => sameName(name, target_column)) ?? {
    name: target_column,
    data_type: (!isText && findColumn(survey.columns, target_column)?.type) || column.field.data_type,
    is_nullable: true,
  };
  const other = await readerOf(context, opened, target, [withMarks(field, target, context)]);
  const theirs = other.column(target_column);
  if (!theirs) return notEvaluated('no_column', `no file of ${target_table} has the column ${target_column}`);
  return orphans(
    link,
    { name: `${entity.contract.entity}.${source_column}`, reader, column },
    { name: `${target_table}.${target_column}`, reader: other, column: theirs },
  ).catch(async (error) => {
    const damaged = await damageIn(other, error);
    if (!damaged) throw error;
    return withoutTable(context, damaged);
  });
}

async function probeOf(context: Context, entity: Entity, reader: TableReader, derived: Derived): Promise<Probe> {
  const { survey } = reader.table;
  const { entity: name, fields } = entity.contract;
  switch (derived.on) {
    case 'files':
      return settled(filesVerdict(survey, fields));
    case 'nothing':
      return settled(notEvaluated('unsupported', derived.message));
    case 'rows':
      return settled(rowCount(name, survey.rows, context.baseline(name), context.droppedRows(entity)));
    case 'relationship':
      return { aggregates: [], conclude: () => relationshipVerdict(context, entity, reader, derived.relationship) };
  }
  const { field, kind, check } = derived;
  const column = reader.column(field.name);
  if (kind === 'schema')
    return column ? withRoundingWarning(schemaProbe(column, reader), column) : settled(absentColumn(field, survey));
  if (!column && kind === 'freshness' && check.column !== null && survey.rows > 0)
    return settled(ageless(`no file has ${field.name}`));
  if (!column) return settled(notEvaluated('no_column', `no file has ${field.name}`));
  if (survey.rows === 0) return settled(notEvaluated('empty', 'the table is empty'));
  if (kind === 'freshness') return freshnessProbe(column, reader, Number(check.threshold), context.now);
  return valueProbe(kind, column, reader);
}

async function verdictsOn(context: Context, entity: Entity, reader: TableReader, checks: readonly Derived[]) {
  const probes: Probe[] = [];
  for (const derived of checks) probes.push(await probeOf(context, entity, reader, derived));
  // If the shared scan fails, each check tries alone, so that one bad column does not hide the others.
  const shared = await reader.scan(probes.flatMap(({ aggregates }) => aggregates)).catch(() => undefined);
  const verdicts: Verdict[] = [];
  let broken: Verdict | undefined;
  for (const { aggregates, conclude } of probes) {
    try {
      const answers = shared ?? (await reader.scan(aggregates));
      verdicts.push(await conclude(aggregates.map((aggregate): Value => answers.get(aggregate) ?? null)));
    } catch (error) {
      const damaged = await damageIn(reader, error);
      if (damaged) return checks.map((derived) => verdictWithout(context, damaged, derived));
      const verdict = failure(error, entity, context);
      if (verdict.reason === 'unreadable') broken ??= verdict;
      verdicts.push(verdict);
    }
  }
  return verdicts.map(
    (verdict, i): Verdict =>
      broken && at(checks, i).on === 'files' ? { status: 'failed', observed: null, message: broken.message } : verdict,
  );
}

function verdictWithout(context: Context, table: Unopened, derived: Derived): Verdict {
  if (derived.on === 'nothing') return notEvaluated('unsupported', derived.message);
  const [on, { entity }] = [derived.on, derived.check];
  const { state, message, unread = null } = table;
  if (state === 'partial') context.partial.add(message);
  const isFailure = state === 'absent' || state === 'broken' || state === 'partial';
  if (on === 'files' && isFailure) return { status: 'failed', observed: unread, message };
  if (state === 'partial') return notEvaluated('unreadable', 'the table can be read only in part');
  const baseline = context.baseline(entity);
  return on === 'rows' && state === 'absent' && baseline ? rowCount(entity, 0, baseline) : withoutTable(context, table);
}

/** Runs an entity's checks. Those on single columns share one scan, or are answered from footers. */
export async function evaluate(
  context: Context,
  entity: Entity,
  isWanted = (_: Derived): boolean => true,
): Promise<CheckResult[]> {
  const fields = entity.contract.fields.map((field) => withMarks(field, entity, context));
  const table = await context.open({ declaration: entity, entry: entity.entry });
  const resultOf = ({ check }: Derived, verdict: Verdict) => ({ ...check, ...verdict, samples: verdict.samples ?? [] });
  if (table.state !== 'open')
    return deriveChecks({ ...entity.contract, fields })
      .filter(isWanted)
      .map((one) => resultOf(one, verdictWithout(context, table, one)));
  const reader = await readerOf(context, table, entity, fields);
  const unchecked = [...(entity.contract.unchecked ?? []), ...uncheckedMembers(fields, reader)];
  const checks = deriveChecks({ ...entity.contract, fields, unchecked }).filter(isWanted);
  const verdicts = await verdictsOn(context, entity, reader, checks);
  return checks.map((one, i) => resultOf(one, at(verdicts, i)));
}
