import type { Entity, Target } from '@cadastre/catalog/contracts/contracts';
import { localRouter } from '@cadastre/catalog/router';
import type { Contract, Field } from '@cadastre/contract/contract';
import { type FileRecord, type InlineSurvey, liveRows } from '@cadastre/contract/survey';
import { groupBy, sum } from '@cadastre/core/collections';
import { InputError } from '@cadastre/core/errors';
import { sameName } from '@cadastre/core/text';
import { DUCKDB } from '@cadastre/lake/query/dialect';
import type { Engine } from '@cadastre/lake/query/engine';
import type { Surveyed } from '@cadastre/lake/survey/survey-path';
import { CheckCache } from './checks/cache.ts';
import { StoredColumn } from './checks/column.ts';
import type { Context } from './checks/context.ts';
import { type Derived, deriveChecks } from './checks/derive.ts';
import { evaluate } from './checks/evaluate.ts';
import { extentOver, filesWithin } from './checks/key-groups.ts';
import type { CheckResult } from './checks/model.ts';
import type { Opened, Unopened } from './checks/open.ts';
import type { RuleTable } from './checks/rule-tables.ts';

/** A version of a product that is not yet published. */
export interface Candidate {
  readonly contract: Contract;
  readonly table: Surveyed & { readonly survey: InlineSurvey };
  /** Set if all its other files have passed under this same contract. */
  readonly added?: readonly FileRecord[];
}

/** The other end of a relationship. */
export interface Related {
  readonly target: Target;
  withholds(column: string): boolean;
  open(): Promise<Opened>;
}

export function entityOf(contract: Contract): Entity {
  const locate: Entity['locate'] = ({ message }) => ({ file: contract.entity, line: null, path: '', message });
  return { spelling: 'product', file: contract.entity, outline: contract, contract, locate };
}

/** The other tables that a candidate's checks may name. */
export interface Surroundings {
  related(name: string): Related | undefined;
  ruleTable(name: string): Promise<RuleTable | Unopened | undefined>;
}

/** The added files, and those that could share a value of a column with one of them. */
function overlapping({ table: { survey }, added = [] }: Candidate, field: Field): readonly FileRecord[] {
  const column = StoredColumn.of(survey, survey.files, field, DUCKDB);
  const near = new Set([...added, ...(column ? filesWithin(column, survey.files, extentOver(column, added)) : [])]);
  return survey.files.filter((file) => near.has(file));
}

/** The fewest files that give a check the verdict that it would have on them all. */
function filesFor(derived: Derived, candidate: Candidate): readonly FileRecord[] {
  const { added, table } = candidate;
  // A further rule may allow some offenders in the whole table.
  if (!added || derived.on !== 'field' || derived.field.constraints?.rules) return table.survey.files;
  if (derived.kind === 'null_rate') return table.survey.files;
  return derived.kind === 'unique' && added.length > 0 ? overlapping(candidate, derived.field) : added;
}

/** A team's own rules run at any severity, so that a publish can warn of them. */
function isInGate({ check, on }: Derived): boolean {
  if (on === 'key' || on === 'row count' || on === 'sql' || on === 'required field') return true;
  return check.severity === 'critical' && check.kind !== 'freshness' && on !== 'rows' && on !== 'nothing';
}

/** Runs a contract's rules and its critical checks, apart from those on freshness and on a drop in rows. */
export async function gateChecks(
  engine: Engine,
  candidate: Candidate,
  { related, ruleTable }: Surroundings,
): Promise<CheckResult[]> {
  const { contract, table } = candidate;
  const entity = entityOf(contract);
  const others = new Map(
    (contract.relationships ?? []).map(({ target_table }) => [target_table, related(target_table)]),
  );
  const otherOf = (target: Target): Related | undefined => [...others.values()].find((one) => one?.target === target);
  const personal = contract.fields.filter(({ is_pii }) => is_pii).map(({ name }) => name);
  const wanted = deriveChecks(contract).filter(isInGate);
  const own: RuleTable = { state: 'open', name: contract.entity, assets: [table], hasSecrets: personal.length > 0 };
  const results: CheckResult[] = [];
  for (const [files, checks] of groupBy(wanted, (derived) => filesFor(derived, candidate))) {
    if (files.length === 0) continue;
    const part = { ...table, survey: { ...table.survey, files, rows: sum(files, liveRows) } };
    const context: Context = {
      engine,
      contracts: { target: (name) => others.get(name)?.target },
      policy: {
        table: (target) => ({ marks: { personal }, withholds: (name) => otherOf(target)?.withholds(name) ?? false }),
      },
      now: new Date(),
      route: localRouter(engine),
      cache: new CheckCache(),
      partial: new Set(),
      baseline: () => undefined,
      droppedRows: () => undefined,
      open: async (target) => otherOf(target)?.open() ?? { state: 'open', ...part },
      async ruleTable(_, name) {
        const found = sameName(name, contract.entity) ? own : await ruleTable(name);
        if (found) return found;
        throw new InputError(
          `No product or asset is named "${name}". A rule reads only those. List it in inputs if it has to be published first.`,
        );
      },
    };
    const ids = new Set(checks.map(({ check }) => JSON.stringify(check)));
    results.push(...(await evaluate(context, entity, ({ check }) => ids.has(JSON.stringify(check)))));
  }
  return results;
}
