import { type FileRecord, failedFiles } from '@cadastre/contract/survey';
import type { TableField } from '@cadastre/contract/table-metadata';
import { distinct } from '@cadastre/core/collections';
import { sameName } from '@cadastre/core/text';
import { FieldIds } from './field-ids.ts';
import type { FileField } from './file-fields.ts';
import { type SpecField, specFields } from './partition-spec.ts';
import { asCause, InexpressibleError, REWRITE, USE_SQL } from './refusal.ts';
import { type SchemaField, schemaFields } from './schema.ts';
import type { Member, TableSource, TableState } from './source.ts';

export interface MemberPlan extends Member {
  readonly spec: readonly SpecField[];
}

export interface SnapshotPlan extends TableState {
  readonly fields: readonly SchemaField[];
  readonly members: readonly MemberPlan[];
}

/** A table in Iceberg's terms, before anything is written. */
export interface TablePlan {
  readonly source: TableSource;
  readonly ids: FieldIds;
  readonly current: SnapshotPlan;
  /** Oldest first, with the current one. */
  readonly snapshots: readonly SnapshotPlan[];
  /** Why a kept version is no snapshot, by its number. */
  readonly omitted: ReadonlyMap<number, string>;
}

/** A field whose value in these files is neither in them nor null. */
function defaulted(
  wanted: readonly TableField[],
  held: readonly FileField[],
  partial: readonly string[] = [],
): string[] {
  return wanted.flatMap(({ name, initial = null, children = [] }, i) => {
    const own = held.find((field) => field.name === name) ?? (name === '' ? held[i] : undefined);
    if (own) return defaulted(children, own.children);
    return initial !== null || partial.includes(name) ? name : [];
  });
}

export function refuseDeletes(files: readonly FileRecord[]): void {
  const file = files.find(({ deletes }) => deletes?.rows);
  if (!file) return;
  const fix = 'Have its own engine rewrite the files that have deletes, or query it with "cadastre sql"';
  throw new InexpressibleError(`some rows of ${file.path} are deleted, and are still in the file. ${fix}`);
}

/** Refuses an asset whose rows are not simply those of its files. */
function refuseInexact({ survey, layouts }: Member): void {
  const [failed] = failedFiles(survey);
  if (failed) throw new InexpressibleError(`it lacks the rows of ${failed.path}: ${failed.reason}`);
  const [unreadable] = survey.unreadable ?? [];
  if (unreadable) throw new InexpressibleError(asCause(unreadable.message));
  const disagreement = survey.findings.find(({ code }) => code === 'key-disagrees');
  if (disagreement)
    throw new InexpressibleError(`${disagreement.message} here, and engines differ in which they take. ${REWRITE}`);
  for (const { fields, files } of layouts) {
    refuseDeletes(files);
    const [name] = defaulted(survey.mapping?.fields ?? [], fields, survey.partialKey);
    if (name) throw new InexpressibleError(`only its own metadata has the ${name} of ${files[0].path}. ${USE_SQL}`);
  }
}

function snapshotPlan(state: TableState, ids: FieldIds): SnapshotPlan {
  state.members.forEach(refuseInexact);
  const fields = schemaFields(state, ids);
  return { ...state, fields, members: state.members.map((one) => ({ ...one, spec: specFields(one, fields) })) };
}

/** Engines look up every snapshot's partition fields in the table's current schema. */
function refuseLostKey({ members }: SnapshotPlan, current: SnapshotPlan, source: TableSource): void {
  for (const { source: column } of members.flatMap(({ spec }) => spec)) {
    if (source.withholds(column.name)) throw new InexpressibleError(`its key ${column.name} is personal data`);
    if (current.fields.find(({ name }) => sameName(name, column.name))?.type !== column.type)
      throw new InexpressibleError(`its key ${column.name} has since been dropped or given another type`);
  }
}

/** Throws `InexpressibleError` if engines would not read the table's rows exactly. It touches no storage. */
export function planTable(source: TableSource): TablePlan {
  const states = [source.current, ...source.others];
  const layouts = states.flatMap(({ members }) => members.flatMap((member) => member.layouts));
  const ids = new FieldIds(distinct(layouts, ({ fields }) => JSON.stringify(fields)));
  const current = snapshotPlan(source.current, ids);
  const omitted = new Map<number, string>();
  const others = source.others.flatMap((state) => {
    try {
      const plan = snapshotPlan(state, ids);
      refuseLostKey(plan, current, source);
      return plan;
    } catch (error) {
      if (!(error instanceof InexpressibleError)) throw error;
      omitted.set(state.version?.number ?? 0, error.message);
      return [];
    }
  });
  const snapshots = [...others, current].sort((a, b) => (a.version?.number ?? 0) - (b.version?.number ?? 0));
  return { source, ids, current, snapshots, omitted };
}
