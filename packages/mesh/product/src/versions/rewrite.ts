import { findColumn, namesOf } from '@cadastre/contract/columns';
import { coverageOf } from '@cadastre/contract/coverage';
import type { Manifest } from '@cadastre/contract/manifest';
import { InputError } from '@cadastre/core/errors';
import { keyText } from '@cadastre/cost/key';
import { withRoom } from '@cadastre/lake/query/bounded';
import { holdsValue } from '@cadastre/lake/query/holds-value';
import { bound, cast, identifier, literal, typeName } from '@cadastre/lake/query/quote';
import { relationOf } from '@cadastre/lake/query/relation';
import { sortByKey } from '@cadastre/lake/write/stage';
import type { PublishOptions } from '../job.ts';
import type { Plan, RowColumn } from '../plan.ts';
import type { Staged, Staging } from '../rows/stage.ts';
import { type Part, tableOf } from './parts.ts';

/** How a definition differs from the files that are published. */
export interface Misfit {
  /** What the files cannot follow unless their owner says so. */
  readonly obstacles: readonly string[];
  /** Columns that the files lack and that may not be null. */
  readonly unfilled: readonly string[];
  readonly hasNewKey: boolean;
}

/** The columns that a rewrite needs a value for. */
const neededBy = ({ rowColumns, columns, dimensions }: Plan): RowColumn[] =>
  rowColumns.filter(({ name }) => findColumn([...columns, ...dimensions], name));

/** `undefined` if the published files can stay as they are. */
export function misfitOf({ survey, contract }: Manifest, plan: Plan): Misfit | undefined {
  const own = (name: string) => survey.columns.find((column) => column.name === name);
  const obstacles = survey.columns.flatMap(({ name, type }) => {
    const now = plan.columns.find((column) => column.name === name);
    if (!now) return `the column ${name} is gone`;
    return now.type === type ? [] : `${name} changes from ${type} to ${now.type}`;
  });
  const added = neededBy(plan).filter(({ name }) => !own(name) && findColumn(plan.columns, name));
  const unfilled = namesOf(added.filter(({ name, field }) => !field.is_nullable && !findColumn(survey.columns, name)));
  obstacles.push(...unfilled.map((name) => `the new column ${name} may not be null`));
  const [oldKey, key] = [keyText(survey.partitionKey), keyText(namesOf(plan.key))];
  if (oldKey !== key) obstacles.push(`the key changes from ${oldKey} to ${key}`);
  const [was, is] = [coverageOf(survey).dimensions, plan.dimensions].map((some) => keyText(namesOf(some)));
  if (was !== is && oldKey === key) obstacles.push(`the dimensions change from ${was} to ${is}`);
  // The records of the files hold the bounds of a column that was not personal.
  const isUnmarked = (name: string): boolean => contract.fields.some((field) => field.name === name && !field.is_pii);
  const isMarked = plan.contract.fields.some(({ name, is_pii }) => is_pii && isUnmarked(name));
  return obstacles.length + added.length > 0 || isMarked
    ? { obstacles, unfilled, hasNewKey: oldKey !== key }
    : undefined;
}

/** A cast that fails on a value which it would change, without quoting the value. */
function exactCast(value: string, from: string, { name, type }: RowColumn): string {
  const message = `Some published values of ${name} cannot be kept exactly as ${type}. Say how with --set "${name}=<SQL>".`;
  const converted = `TRY_CAST(${value} AS ${typeName(type)})`;
  const isExact = (one: string): string => `TRY_CAST(${one} AS ${typeName(from)}) IS NOT DISTINCT FROM ${value}`;
  return bound(
    'converted',
    converted,
    (one) => `CASE WHEN ${isExact(one)} THEN ${one} ELSE error(${literal(message)}) END`,
  );
}

/** The published rows in the definition's columns and key. */
export async function stagePublished(
  { engine, plan }: Staging,
  published: Manifest,
  parts: readonly Part[],
  { set = {}, erase = {} }: PublishOptions,
): Promise<Staged> {
  const needed = neededBy(plan);
  const values = needed.map((column) => {
    const { name, type, field } = column;
    const [, given] = Object.entries(set).find(([other]) => findColumn(needed, other) === column) ?? [];
    if (given !== undefined) return cast(`(${given}\n)`, type);
    const old = findColumn(published.survey.columns, name);
    if (old) return old.type === type ? identifier(old.name) : exactCast(identifier(old.name), old.type, column);
    if (field.is_nullable && findColumn(plan.columns, name)) return cast('NULL', type);
    throw new InputError(
      `${published.name}: the published rows have no ${name}. Give it with --rewrite --set "${name}=<SQL>", or publish all rows with --replace.`,
    );
  });
  const select = values.map((value, i) => `${value} AS ${identifier(namesOf(needed)[i] ?? '')}`);
  const kept = Object.entries(erase).flatMap(([name, value]) => {
    const column = findColumn(published.survey.columns, name);
    return column ? `(${holdsValue(column, value)}) IS NOT TRUE` : [];
  });
  const rows = await relationOf(engine, tableOf(published, parts));
  const relation = `SELECT row_number() OVER () AS cadastre_row_number, * FROM (SELECT ${select.join(', ')} FROM (${rows}) WHERE ${['true', ...kept].join(' AND ')})`;
  const sort = (): Promise<string> => sortByKey(engine, { ...plan, relation });
  const table = await withRoom(engine, sort);
  if ((await engine.texts(`SELECT 1 FROM ${table} LIMIT 1`)).length === 0)
    throw new InputError(
      `${published.name} would have no rows left, which a product cannot. Publish other rows with --replace.`,
    );
  return { table, order: ['cadastre_row_number'] };
}
