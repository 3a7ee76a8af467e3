import type { Entity, Target } from '@cadastre/catalog/contracts/contracts';
import { declaredBy } from '@cadastre/catalog/contracts/descriptions';
import { type Column, findColumn } from '@cadastre/contract/columns';
import type { Field, Relationship } from '@cadastre/contract/contract';
import { columnsIn, columnsText, targetText } from '@cadastre/contract/table-rules';
import { at } from '@cadastre/core/collections';
import { StorageError } from '@cadastre/core/errors';
import { sameName } from '@cadastre/core/text';
import { fileIndexOf } from '@cadastre/cost/file-index';
import { damageBehind } from '@cadastre/lake/query/damage';
import { engineFailure } from '@cadastre/lake/query/engine';
import { localRows } from '@cadastre/lake/query/row-source';
import type { Surveyed } from '@cadastre/lake/survey/survey-path';
import { formatsOf } from '@cadastre/lake/tables/formats';
import type { StoredColumn } from './column.ts';
import { type Context, withoutTable } from './context.ts';
import { type Derived, deriveChecks } from './derive.ts';
import { ageless, freshnessProbe } from './freshness.ts';
import { type CheckResult, notEvaluated, type Probe, settled, type Verdict } from './model.ts';
import type { Unopened } from './open.ts';
import { orphans } from './relationship.ts';
import { requiredFieldProbe } from './required-fields.ts';
import { withRoundingWarning } from './rounding.ts';
import { rowCount, rowDrop } from './row-counts.ts';
import { valueProbe } from './rules.ts';
import { absentColumn, filesVerdict, schemaProbe, uncheckedMembers } from './schema.ts';
import { TableReader } from './table-reader.ts';
import { keyProbe } from './unique.ts';

async function damageIn({ engine, table }: TableReader, error: unknown): Promise<Unopened | undefined> {
  const damage = await damageBehind(error, table, await fileIndexOf(table.survey).all(), engine.copies);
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

/** A reference table's text has its contract's types in `cadastre sql`. */
function queriedColumns({ survey }: Surveyed, { entry, declaration }: Target): readonly Column[] | undefined {
  const contract = formatsOf(survey).file.isText ? declaration?.contract : undefined;
  return entry?.columns ?? (contract && declaredBy(contract));
}

async function readerOf(
  context: Context,
  table: Surveyed,
  target: Target,
  fields: readonly Field[],
): Promise<TableReader> {
  const { entry, declaration } = target;
  const source = await context.route([{ ...table, entry }]);
  const name = entry?.name ?? declaration?.outline.entity ?? '';
  const checked = {
    ...table,
    name,
    files: await fileIndexOf(table.survey).all(),
    queried: queriedColumns(table, target),
  };
  return new TableReader(context.engine, checked, source, fields, context.cache);
}

/** The columns of these names, or the first name that no file has. */
function columnsOf(reader: TableReader, names: readonly string[]): StoredColumn[] | string {
  return names.find((name) => !reader.column(name)) ?? names.flatMap((name) => reader.column(name) ?? []);
}

async function relationshipVerdict(context: Context, entity: Entity, reader: TableReader, link: Relationship) {
  const { source_column, target_table } = link;
  const columns = columnsOf(reader, columnsIn(source_column));
  if (typeof columns === 'string') return notEvaluated('no_column', `no file has the column ${columns}`);
  const target = context.contracts.target(target_table);
  if (!target) return notEvaluated('no_table', `no entity or asset is named ${target_table}`);
  const opened = await context.open(target);
  if (opened.state !== 'open') return withoutTable(context, opened);

  const { survey } = opened;
  const names = columnsIn(link.target_column);
  const fields = names.map((wanted, i) => {
    const isText = formatsOf(survey).file.isText || survey.partitionKey.some((name) => sameName(name, wanted));
    const field: Field = target.declaration?.contract?.fields.find(({ name }) => sameName(name, wanted)) ?? {
      name: wanted,
      data_type: (!isText && findColumn(survey.columns, wanted)?.type) || at(columns, i).field.data_type,
      is_nullable: true,
    };
    return withMarks(field, target, context);
  });
  const other = await readerOf(context, opened, target, fields);
  const theirs = columnsOf(other, names);
  if (typeof theirs === 'string')
    return notEvaluated('no_column', `no file of ${target_table} has the column ${theirs}`);
  return orphans(
    link,
    { name: `${entity.contract.entity}.${columnsText(source_column)}`, reader, columns },
    { name: targetText(link), reader: other, columns: theirs },
  ).catch(async (error) => {
    const damaged = await damageIn(other, error);
    if (!damaged) throw error;
    return withoutTable(context, damaged);
  });
}

/** Runs a probe in a scan of its own on this machine, where the table's scan is on another engine. */
function onThisMachine(
  context: Context,
  reader: TableReader,
  field: Field,
  probeOn: (local: TableReader) => Probe,
): Probe {
  if (reader.isLocal) return probeOn(reader);
  const { engine, cache } = context;
  const local = new TableReader(engine, reader.table, localRows(engine, [reader.table]), [field], cache);
  const { aggregates, conclude } = probeOn(local);
  return { aggregates: [], conclude: async () => conclude(await local.scan(aggregates)) };
}

/** Why a check on the values of some columns has none to look at. */
function withoutValues(reader: TableReader, names: readonly string[]): Probe | undefined {
  const columns = columnsOf(reader, names);
  if (typeof columns === 'string') return settled(notEvaluated('no_column', `no file has ${columns}`));
  return reader.table.survey.rows === 0 ? settled(notEvaluated('empty', 'the table is empty')) : undefined;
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
      return settled(rowDrop(name, survey.rows, context.baseline(name), context.droppedRows(entity)));
    case 'row count':
      return settled(rowCount(survey.rows, derived.limits));
    case 'key':
      return (
        withoutValues(reader, derived.columns) ?? keyProbe(columnsOf(reader, derived.columns) as StoredColumn[], reader)
      );
    case 'required field': {
      const { field, path } = derived;
      const probeOn = (local: TableReader): Probe =>
        requiredFieldProbe(local.column(field.name) as StoredColumn, local, path);
      return withoutValues(reader, [field.name]) ?? onThisMachine(context, reader, field, probeOn);
    }
    case 'sql': {
      const { sqlRuleVerdict } = await import('./sql-rule.ts');
      return { aggregates: [], conclude: () => sqlRuleVerdict(context, entity, reader.table.name, derived.rule) };
    }
    case 'relationship':
      return { aggregates: [], conclude: () => relationshipVerdict(context, entity, reader, derived.relationship) };
  }
  const { field, kind, check } = derived;
  const column = reader.column(field.name);
  if (kind === 'schema')
    return column ? withRoundingWarning(schemaProbe(column, reader), column) : settled(absentColumn(field, survey));
  if (!column && kind === 'freshness' && check.column !== null && survey.rows > 0)
    return settled(ageless(`no file has ${field.name}`));
  const unread = withoutValues(reader, [field.name]);
  if (!column || unread) return unread as Probe;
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
      verdicts.push(await conclude(shared?.splice(0, aggregates.length) ?? (await reader.scan(aggregates))));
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
  if (derived.on === 'row count' && state === 'absent') return rowCount(0, derived.limits);
  const baseline = context.baseline(entity);
  return on === 'rows' && state === 'absent' && baseline ? rowDrop(entity, 0, baseline) : withoutTable(context, table);
}

/** Runs an entity's checks. Those on single columns share one scan, or are answered from footers. */
export async function evaluate(
  context: Context,
  entity: Entity,
  isWanted = (_: Derived): boolean => true,
): Promise<CheckResult[]> {
  const fields = entity.contract.fields.map((field) => withMarks(field, entity, context));
  const table = await context.open({ declaration: entity, entry: entity.entry });
  const resultOf = ({ check }: Derived, { cause, ...verdict }: Verdict): CheckResult => ({
    ...check,
    ...verdict,
    samples: verdict.samples ?? [],
    ...(cause && verdict.status === 'failed' && { cause }),
  });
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
