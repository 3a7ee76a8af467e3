import type { Entry } from '@cadastre/catalog/entry';
import { withheldFailure } from '@cadastre/catalog/privacy/failure';
import type { PrivacyPolicy } from '@cadastre/catalog/privacy/policy';
import { WITHHELD, WithheldError } from '@cadastre/catalog/privacy/text';
import { findColumn } from '@cadastre/contract/columns';
import { messageOf } from '@cadastre/core/errors';
import { few, fold } from '@cadastre/core/text';
import { engineFailure } from '@cadastre/lake/query/engine';
import { createViewsFor } from '@cadastre/lake/query/needed-columns';
import { chooseOptimizers } from '@cadastre/lake/query/optimizers';
import { formatsOf } from '@cadastre/lake/tables/formats';
import { warningsOf } from '../explain.ts';
import { explainingFailures, plainRows, type QueryResult } from '../plain-values.ts';
import { type PlannedAsset, type PlannedTable, planQuery, type QueryPlan, viewOf } from '../plan.ts';
import { tableRelation } from '../table-relation.ts';
import { confinedEngine, lockToViews } from './engine.ts';
import { admit } from './statement.ts';

export interface ConfinedResult extends QueryResult {
  /** The columns that its tables were read without, as `asset.column`. */
  readonly withheld: readonly string[];
  readonly warnings: readonly string[];
}

/** A column of a union is hidden if it is in any of its assets. A name that storage has only gained may be a value. */
function hiderOf(policy: PrivacyPolicy): (entries: readonly Entry[], column: string) => boolean {
  return (entries, column) => {
    const isNew = !entries.some(({ columns }) => findColumn(columns, column));
    return entries.some((entry) => policy.asset(entry).withholds(column) || (isNew && policy.asset(entry).guardsNames));
  };
}

/** Whether a failure to read its files can quote a value that no view gives: in a line of text, a path or a delete file. */
function mayQuote({ entry, survey }: PlannedAsset, policy: PrivacyPolicy): boolean {
  const { hasSecrets, hidesPaths } = policy.asset(entry);
  return hidesPaths || (hasSecrets && (formatsOf(survey).file.isText || survey.deleteFiles !== undefined));
}

/** One statement in an engine of its own, which has the assets that it names without their withheld columns. */
class ConfinedQuery {
  readonly engine = confinedEngine();
  private readonly hides: ReturnType<typeof hiderOf>;

  constructor(private readonly policy: PrivacyPolicy) {
    this.hides = hiderOf(policy);
  }

  async run<T>(sql: string, read: (result: ConfinedResult) => Promise<T>): Promise<T> {
    const { engine, policy } = this;
    const { catalog } = policy.contracts;
    const named = await admit(catalog, engine, sql);
    const plan = await planQuery(catalog, engine, sql, { hides: this.hides }).catch((error) =>
      Promise.reject(withheldFailure(error, policy, 'sql')),
    );
    const hidden = plan.tables.flatMap((table) => this.hiddenIn(table));
    await this.bind(
      plan,
      hidden.filter(({ name }) => named.has(fold(name))).map(({ label }) => label),
    );
    const fail = (error: unknown): Promise<never> => this.fail(error, plan);
    const start = async (): Promise<QueryResult> => {
      const assets = plan.tables.flatMap((table) => table.assets);
      await createViewsFor(engine, sql, plan.reads, assets, (needed) => this.createViews(plan, true, needed));
      await lockToViews(engine);
      return plainRows(engine, sql);
    };
    const result = explainingFailures(await start().catch(fail), fail);
    return read({ ...result, withheld: [...new Set(hidden.map(({ label }) => label))], warnings: warningsOf(plan) });
  }

  private async fail(error: unknown, plan: QueryPlan): Promise<never> {
    const { engine, policy } = this;
    const guarded = plan.tables.flatMap(({ assets }) => assets).find((asset) => mayQuote(asset, policy));
    if (!guarded) throw engineFailure(await engine.explained(error));
    const [kind = 'error'] =
      /^(Conversion|Out of Range|Invalid Input|Out of Memory|IO) Error/.exec(messageOf(error)) ?? [];
    throw new WithheldError(
      `The query failed while it read ${guarded.entry.name}: ${kind} ${WITHHELD}. If a value did not convert, use ` +
        'TRY_CAST. "cadastre sql" in the workspace gives the whole message.',
    );
  }

  private hiddenIn({ assets }: PlannedTable): { name: string; label: string }[] {
    const entries = assets.map(({ entry }) => entry);
    return assets.flatMap(({ entry, survey }) => {
      const privacy = this.policy.asset(entry);
      const hidden = survey.columns.filter(({ name }) => this.hides(entries, name));
      if (hidden.length === survey.columns.length) {
        const [problem] = entries.flatMap((one) => this.policy.asset(one).marks.problems);
        const cause = problem ? `${problem.file} has a mistake. Run "cadastre validate"` : 'they may be personal data';
        throw new WithheldError(`All the columns of ${entry.name} are withheld, because ${cause}.`);
      }
      return hidden.map(({ name }) => {
        const isShown = findColumn(entry.columns, name) || !privacy.guardsNames;
        return { name, label: `${entry.name}.${isShown ? privacy.columnName(name) : WITHHELD}` };
      });
    });
  }

  /** Finds the statement's own mistakes while no view has a file, so that their messages can hold no value. */
  private async bind(plan: QueryPlan, wanted: readonly string[]): Promise<void> {
    try {
      await this.createViews(plan, false);
      (await (await this.engine.connection()).prepare(plan.sql)).destroySync();
    } catch (error) {
      if (wanted.length === 0) throw engineFailure(error);
      const fix = 'No expression can use such a column, so leave it out';
      throw new WithheldError(`${few(wanted)} is withheld as personal data. ${fix}.`);
    }
  }

  private async createViews(
    { sql, tables, reads }: QueryPlan,
    withFiles: boolean,
    needed = reads.needs,
  ): Promise<void> {
    this.engine.endQuery();
    const statements: string[] = [];
    for (const table of tables) {
      const entries = table.assets.map(({ entry }) => entry);
      const parts = table.assets.map(({ survey, files, ...asset }) => ({
        ...asset,
        survey: { ...survey, columns: survey.columns.filter(({ name }) => !this.hides(entries, name)) },
        files: withFiles ? files : [],
      }));
      const { name, setUp } = viewOf(table);
      statements.push(
        ...setUp,
        `CREATE OR REPLACE VIEW ${name} AS ${await tableRelation(this.engine, parts, reads, needed)}`,
      );
    }
    if (statements.length > 0) await this.engine.run(statements.join(';'));
    const viewsMayLimit = statements.some((text) => /\b(LIMIT|OFFSET)\b/.test(text));
    await chooseOptimizers(this.engine, sql, { mayLimitInside: reads.mayLimitInside || viewsMayLimit });
  }
}

/**
 * Runs a query for someone who may read the catalog's assets and nothing else, and of those only what the policy gives.
 * The batches can be read until `read` returns.
 */
export async function confinedQuery<T>(
  policy: PrivacyPolicy,
  sql: string,
  read: (result: ConfinedResult) => Promise<T>,
): Promise<T> {
  const query = new ConfinedQuery(policy);
  return query.run(sql, read).finally(() => query.engine.close());
}
