import { type Current, wholeAsset } from '@cadastre/catalog/drift/current';
import type { Entry } from '@cadastre/catalog/entry';
import { localRouter, type Part, type Router } from '@cadastre/catalog/router';
import { type Column, indexOfColumn, namesOf } from '@cadastre/contract/columns';
import { groupBy, sum } from '@cadastre/core/collections';
import { InputError } from '@cadastre/core/errors';
import { type KeyColumn, sourceOf } from '@cadastre/cost/key';
import { isFetchedInPart, named } from '@cadastre/lake/query/demand';
import { type Engine, engineFailure } from '@cadastre/lake/query/engine';
import { type Group, groupsOf } from '@cadastre/lake/query/groups';
import { withKey } from '@cadastre/lake/query/key-sql';
import type { RowSource } from '@cadastre/lake/query/row-source';
import { unionColumns, unionRelation } from '@cadastre/lake/query/union';
import { surveyPath } from '@cadastre/lake/survey/survey-path';
import { absoluteLocation } from '@cadastre/storage/schemes';
import { readOptionsAt } from '@cadastre/workspace/read-options';
import type { ScenarioDocument } from './document.ts';

/** Each group is held in memory, and no real layout has more files. */
export const MAX_GROUPS = 1_000_000;

/** The rows of a scenario. They stay in their files: only counts for groups of them are ever loaded. */
export class Rows {
  readonly columns: readonly Column[];
  readonly count: number;
  private readonly counted: { columns: readonly Column[]; groups: readonly Group[] }[] = [];
  private select?: Promise<string>;
  private routed?: Promise<RowSource>;

  constructor(
    readonly engine: Engine,
    private readonly parts: readonly Part[],
    readonly route: Router = localRouter(engine),
  ) {
    this.columns = unionColumns(parts.map(({ survey }) => survey));
    this.count = sum(parts, ({ survey }) => survey.rows);
  }

  /** Given the names of the columns that are needed, it may lack the others. */
  relation(names?: readonly string[]): Promise<string> {
    if (names && this.parts.some(isFetchedInPart)) return unionRelation(this.engine, this.parts, named(names));
    this.select ??= unionRelation(this.engine, this.parts);
    return this.select;
  }

  /** The rows for each combination of some columns, or `undefined` past `MAX_GROUPS`. A finer count made earlier is reused. */
  async groups(columns: readonly KeyColumn[]): Promise<readonly Group[] | undefined> {
    if (columns.length === 0) return this.count > 0 ? [{ values: [], rows: this.count }] : [];
    for (const finer of this.counted) {
      const places = columns.map(({ name }) => indexOfColumn(finer.columns, name));
      if (places.includes(-1)) continue;
      const projected = finer.groups.map(({ values, rows }) => ({
        values: places.map((i) => values[i] ?? null),
        rows,
      }));
      if (places.length === finer.columns.length && new Set(places).size === places.length) return projected;
      const merged = groupBy(projected, ({ values }) => JSON.stringify(values)).values();
      return [...merged].map((same) => ({ values: same[0].values, rows: sum(same, ({ rows }) => rows) }));
    }
    this.routed ??= this.route(this.parts);
    const source = await this.routed;
    const relation = await source.relation(undefined, named(namesOf(columns.map(sourceOf))));
    const groups = await groupsOf(
      source,
      withKey(relation, columns, source.dialect.key),
      columns,
      MAX_GROUPS + 1,
    ).catch((error) => {
      throw engineFailure(error, 'The rows cannot be read');
    });
    if (groups.length > MAX_GROUPS) return undefined;
    this.counted.push({ columns, groups });
    return groups;
  }
}

/** An asset as it is published now, which is what a report has to be about even if the catalog lags behind. */
export async function assetNow(document: ScenarioDocument, entry: Entry, engine: Engine): Promise<Current & Part> {
  const current = await wholeAsset(document.catalog([]), entry, engine);
  if (current.drift) {
    document.warnings.add(
      `The entry of ${entry.name} is stale (${current.drift.degree}), so it is measured from its files.`,
    );
  }
  return { ...current, entry };
}

export async function rowsOf(document: ScenarioDocument, engine: Engine, route?: Router): Promise<Rows> {
  const { rows } = document.scenario;
  const parts: Part[] = [];
  if (typeof rows === 'string') {
    try {
      const location = absoluteLocation(rows, document.folder);
      const options = document.workspace && readOptionsAt(document.workspace, location);
      parts.push(await surveyPath(engine, location, { options }));
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      document.report(['rows'], error.message);
    }
  } else {
    for (const entry of document.assets(rows.assets, ['rows', 'assets']))
      parts.push(await assetNow(document, entry, engine));
  }
  if (parts.length > 0 && parts.every(({ survey }) => survey.rows === 0)) {
    document.report(['rows'], 'The table has no rows, so there is nothing to measure.');
  }
  document.stopOnProblems();
  for (const { message } of parts.flatMap(({ survey }) => survey.findings)) document.warnings.add(`${message}.`);
  return new Rows(engine, parts, route);
}
