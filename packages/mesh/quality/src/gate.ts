import type { Entity, Target } from '@cadastre/catalog/contracts/contracts';
import { localRouter } from '@cadastre/catalog/router';
import { findColumn, indexOfColumn } from '@cadastre/contract/columns';
import type { Contract } from '@cadastre/contract/contract';
import { type FileRecord, liveRows, type Survey } from '@cadastre/contract/survey';
import { comparerOf } from '@cadastre/contract/values';
import { at, groupBy, sum } from '@cadastre/core/collections';
import { sameName } from '@cadastre/core/text';
import type { Engine } from '@cadastre/lake/query/engine';
import type { Surveyed } from '@cadastre/lake/survey/survey-path';
import { type Derived, deriveChecks } from './checks/derive.ts';
import { type Context, evaluate } from './checks/evaluate.ts';
import type { CheckResult } from './checks/model.ts';
import type { Opened } from './checks/open.ts';

/** A version of a product that is not yet published. */
export interface Candidate {
  readonly contract: Contract;
  readonly table: Surveyed;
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

/** The added files, and those whose bounds on a column meet theirs. */
function overlapping(survey: Survey, added: readonly FileRecord[], name: string): readonly FileRecord[] {
  const compare = comparerOf(findColumn(survey.columns, name)?.type ?? 'VARCHAR');
  const position = survey.partitionKey.findIndex((key) => sameName(key, name));
  const boundsOf = ({ partition, schema, stats }: FileRecord): [string, string] | undefined => {
    const index = indexOfColumn(at(survey.schemas, schema).columns, name);
    const [min, max] = position < 0 ? (stats[index] ?? []) : [partition[position], partition[position]];
    return typeof min === 'string' && typeof max === 'string' ? [min, max] : undefined;
  };
  const bounds = added.map(boundsOf);
  // Bounds on floats leave NaN out.
  if (bounds.includes(undefined) || /^(DOUBLE|FLOAT)$/.test(findColumn(survey.columns, name)?.type ?? ''))
    return survey.files;
  const ends = (bounds.flat() as string[]).sort(compare);
  return survey.files.filter((file) => {
    const own = boundsOf(file);
    return !own || (compare(own[0], at(ends, ends.length - 1)) <= 0 && compare(own[1], at(ends, 0)) >= 0);
  });
}

/** The fewest files that give a check the verdict that it would have on them all. */
function filesFor(derived: Derived, { table: { survey }, added }: Candidate): readonly FileRecord[] {
  // A further rule may allow some offenders in the whole table.
  if (!added || derived.on !== 'field' || derived.field.constraints?.rules) return survey.files;
  if (derived.kind === 'null_rate') return survey.files;
  return derived.kind === 'unique' && added.length > 0 ? overlapping(survey, added, derived.field.name) : added;
}

/** Runs a contract's critical checks, apart from those on freshness and on the count of rows. */
export async function criticalChecks(
  engine: Engine,
  candidate: Candidate,
  related: (name: string) => Related | undefined,
): Promise<CheckResult[]> {
  const { contract, table } = candidate;
  const entity = entityOf(contract);
  const others = new Map(
    (contract.relationships ?? []).map(({ target_table }) => [target_table, related(target_table)]),
  );
  const otherOf = (target: Target): Related | undefined => [...others.values()].find((one) => one?.target === target);
  const personal = contract.fields.filter(({ is_pii }) => is_pii).map(({ name }) => name);
  const wanted = deriveChecks(contract).filter(
    ({ check, on }) => check.severity === 'critical' && check.kind !== 'freshness' && on !== 'rows' && on !== 'nothing',
  );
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
      partial: new Set(),
      baseline: () => undefined,
      droppedRows: () => undefined,
      open: async (target) => otherOf(target)?.open() ?? { state: 'open', ...part },
    };
    const ids = new Set(checks.map(({ check }) => JSON.stringify(check)));
    results.push(...(await evaluate(context, entity, ({ check }) => ids.has(JSON.stringify(check)))));
  }
  return results;
}
