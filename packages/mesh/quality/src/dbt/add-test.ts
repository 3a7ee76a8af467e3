import type { Severity } from '@cadastre/contract/contract';
import type { DbtNode } from '@cadastre/contract/dbt/manifest';
import { jsonText } from '@cadastre/core/json';
import { clipped, few } from '@cadastre/core/text';
import { identifier } from '@cadastre/lake/query/quote';
import { Arguments } from './arguments.ts';
import { type EntityDraft, stated } from './draft.ts';
import { type Demand, GENERIC_TESTS, type Native } from './generic-tests.ts';
import { notCarried } from './not-carried.ts';
import { portable } from './portable-sql.ts';
import { singularQuery } from './singular-tests.ts';
import { type Level, queryAt, severityOf, type Test } from './tests.ts';

const MOST_DEFINITION = 2000;

/** What a test needs of the rest of its project. */
export interface Scope {
  readonly adapter: string | undefined;
  /** The entity that a `ref(…)`, a `source(…)` or a relation's name stands for. */
  entityOf(reference: string, asker: DbtNode): string;
  draftOf(entity: string): EntityDraft | undefined;
  /** Why DuckDB cannot run a query as a rule that reads just these tables, if it cannot. */
  faultIn(sql: string, tables: readonly string[]): Promise<string | undefined>;
}

/** A test's demand, with the tables that its query may read. */
function demandOf(test: Test, { name }: EntityDraft, scope: Scope): Demand & { tables: string[] } {
  const { macro, node, settings } = test;
  const tables = [name];
  const entityOf = (reference: string): string => {
    const entity = scope.entityOf(reference, node);
    tables.push(entity);
    return entity;
  };
  if (macro === undefined) return { sql: singularQuery(node.raw_code ?? '', scope.adapter, entityOf), tables };
  const translate = GENERIC_TESTS.get(macro) ?? notCarried(`no rule is known for ${macro}`);
  const given = new Arguments(test.given, scope.adapter);
  const where = settings.where && portable(settings.where, scope.adapter).trim();
  const rows = where ? `(SELECT * FROM ${identifier(name)} WHERE ${where})` : identifier(name);
  const { sql, native } = translate(given, { rows, entityOf });
  if (given.unread.length > 0) notCarried(`no rule is known for ${macro} with ${few(given.unread)}`);
  return { sql, native: !where && native, tables };
}

/** False if the contract's own keys cannot hold it. */
function addNative(draft: EntityDraft, native: Native, severity: Severity, scope: Scope): boolean {
  const { checks } = draft;
  const own = (columns: readonly string[], of = draft): string[] => columns.map((column) => of.field(column).name);
  const end = (columns: string[]): string | string[] => (columns.length === 1 ? columns.join() : columns);
  switch (native.kind) {
    case 'field':
      return draft.constrain(native.column, native.keys, severity);
    case 'age':
      return draft.setFreshness(native.column, native.minutes, severity);
    case 'rows':
      if (checks.row_count) return false;
      checks.row_count = { min: native.min, max: native.max, ...stated(severity) };
      return true;
    case 'key': {
      const columns = [...new Set(own(native.columns))];
      if (columns.length === 1 && draft.constrain(columns.join(), { unique: true }, severity)) return true;
      checks.unique_keys.push(severity === 'critical' ? columns : { columns, severity });
      return true;
    }
    case 'link': {
      const target = scope.draftOf(native.to);
      checks.relationships.push({
        source_column: end(own(native.columns)),
        target_table: native.to,
        target_column: end(target ? own(native.targets, target) : native.targets),
        relationship_type: 'many-to-one',
        ...stated(severity),
      });
      return true;
    }
  }
}

/** Adds one level of a test to its entity, or throws `NotCarried`. */
export async function addTest(draft: EntityDraft, test: Test, level: Level, scope: Scope): Promise<void> {
  const { severity, allowed } = level;
  const { sql, native, tables } = demandOf(test, draft, scope);
  const name = severity === severityOf(test) ? test.name : `${test.name}_warn`;
  if (native && allowed === 0 && addNative(draft, native, severity, scope)) {
    if (native.kind !== 'key' || !native.withNulls) return;
    if (!native.columns.every((column) => draft.isNeverNull(column, severity)))
      draft.addRule(name, native.withNulls, severity, 'A key with a null in it is not repeated either');
    return;
  }
  const query = queryAt(level, sql ?? notCarried('a contract has one freshness, of a whole column, to the minute'));
  const fault = await scope.faultIn(query, tables);
  if (fault) notCarried(fault);
  draft.addRule(name, query, severity, test.description);
}

/** Keeps a test that cannot be run, so that `check` says so each time. */
export function addUncheckedTest(draft: EntityDraft, test: Test): void {
  const { name, macro, given, node, settings } = test;
  const { model: _, column_name: column, ...rest } = given;
  const call = `${macro} ${jsonText({ ...rest, where: settings.where })}`;
  const definition = clipped(macro ? call : (node.raw_code ?? name), MOST_DEFINITION);
  draft.addUnchecked({ rule: name, column: draft.knownField(String(column))?.name, definition }, severityOf(test));
}
