import type { Contracts, Entity, Target } from '@cadastre/catalog/contracts/contracts';
import { usesOf } from '@cadastre/catalog/lineage/reach';
import { namesOf } from '@cadastre/contract/columns';
import type { Deprecation } from '@cadastre/contract/contract';
import { deprecationOf, deprecationText, isOverdue } from '@cadastre/contract/deprecation';
import { distinct } from '@cadastre/core/collections';
import { sameName } from '@cadastre/core/text';
import { type CheckResult, passedIf } from './model.ts';

/** What is deprecated of a table: the whole, and those of its columns that are wanted. */
export function deprecatedIn({ entry, declaration }: Target, columns?: readonly string[]): [string, Deprecation][] {
  const { contract } = declaration ?? {};
  const name = entry?.name ?? contract?.entity ?? '';
  const fields = (contract?.fields ?? []).filter(
    (field) => columns?.some((column) => sameName(column, field.name)) ?? true,
  );
  const all = [
    [name, entry?.deprecated ?? deprecationOf(contract ?? {})] as const,
    ...fields.map((field) => [`${name}.${field.name}`, deprecationOf(field)] as const),
  ];
  return all.flatMap(([what, deprecation]) => (deprecation ? [[what, deprecation]] : []));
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
      used(target_table, () => [target_column]),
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
