import type { Contracts, Entity, Target } from '@cadastre/catalog/contracts/contracts';
import { usesOf } from '@cadastre/catalog/lineage/reach';
import { namesOf } from '@cadastre/contract/columns';
import type { Deprecation } from '@cadastre/contract/contract';
import { deprecatedParts, deprecationText, isOverdue } from '@cadastre/contract/deprecation';
import { columnsIn } from '@cadastre/contract/table-rules';
import { distinct } from '@cadastre/core/collections';
import { type CheckResult, passedIf } from './model.ts';

export function deprecatedIn({ entry, declaration }: Target, columns?: readonly string[]): [string, Deprecation][] {
  const { contract } = declaration ?? {};
  return deprecatedParts(entry?.name ?? contract?.entity ?? '', contract, columns, entry?.deprecated);
}

/**
 * One result for each deprecated table or column that an entity is made from or refers to, which fails once the date has
 * passed. An entity that does not say which columns it uses is taken to use those whose names it shares.
 */
export function deprecationChecks(contracts: Contracts, { contract, entry }: Entity, now: Date): CheckResult[] {
  const used = (table: string, columnsOf: (target: Target) => readonly string[]): [string, Deprecation][] => {
    const target = contracts.target(table);
    return target && (!entry || target.entry !== entry) ? deprecatedIn(target, columnsOf(target)) : [];
  };
  const found = [
    ...contract.lineage.upstream.flatMap((input) =>
      used(
        input,
        (target) => usesOf(contracts.catalog, entry, target.entry?.name ?? input) ?? namesOf(contract.fields),
      ),
    ),
    ...(contract.relationships ?? []).flatMap(({ target_table, target_column }) =>
      used(target_table, () => columnsIn(target_column)),
    ),
  ];
  return distinct(found, ([target]) => target).map(([target, deprecation]) => {
    const [message, holds] = [
      `it uses ${target}, which ${deprecationText(deprecation, now)}`,
      !isOverdue(deprecation, now),
    ];
    const check = {
      entity: contract.entity,
      column: null,
      kind: 'deprecation',
      target,
      severity: 'warning',
      threshold: deprecation.date ?? null,
    } as const;
    return {
      ...check,
      status: passedIf(holds),
      observed: null,
      message,
      samples: [],
      ...(holds && { warning: message }),
    };
  });
}
