import type { Contracts, Entity, Target } from '@cadastre/catalog/contracts/contracts';
import type { Router } from '@cadastre/catalog/router';
import type { Engine } from '@cadastre/lake/query/engine';
import type { CheckCache } from './cache.ts';
import { notEvaluated, type Verdict } from './model.ts';
import type { Opened, Unopened } from './open.ts';
import type { RuleTable } from './rule-tables.ts';

/** What the checks of one entity need from outside. */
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
  readonly cache: CheckCache;
  open(target: Target): Promise<Opened>;
  /** What a name in one of an entity's SQL rules stands for. Throws `InputError` if the name is a mistake. */
  ruleTable(entity: Entity, name: string): Promise<RuleTable | Unopened>;
  /** Chooses the engine that scans a table. */
  readonly route: Router;
  /** The rows that an entity had at its last good run. */
  baseline(entity: string): number | undefined;
  /** The rows that a product has dropped on purpose. */
  droppedRows(entity: Entity): number | undefined;
  /** Gathers the refusals of tables that a check needed and that can be read only in part. */
  readonly partial: Set<string>;
}

export function withoutTable({ partial }: Context, { state, message }: Unopened): Verdict {
  if (state !== 'partial') return notEvaluated(state === 'unreachable' ? 'unreachable' : 'no_table', message);
  partial.add(message);
  return notEvaluated('unreadable', message);
}
