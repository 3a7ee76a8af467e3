import { type Contract, isRule, ROW_REFINEMENT, type Unchecked } from '@cadastre/contract/contract';
import { dbtOriginOf } from '@cadastre/contract/dbt/origin';
import { columnsIn, columnsText, uniqueKeysOf } from '@cadastre/contract/table-rules';
import { sameName } from '@cadastre/core/text';

/** A rule that no check runs, with what can truly be said of it. */
export type UncheckedRule = Unchecked & { readonly message: string };

function zodRules({ fields }: Contract): UncheckedRule[] {
  return fields.flatMap(({ name, severity, not_carried = [] }) =>
    not_carried.filter(isRule).map((rule) => ({
      rule,
      ...(rule !== ROW_REFINEMENT && { column: name, severity }),
      message: `publish checked ${rule}; no check repeats that on the stored rows`,
    })),
  );
}

function otherSources({ sources = {} }: Contract): UncheckedRule[] {
  return Object.keys(sources)
    .filter((kind) => kind !== 'lakehouse' && kind !== 'file' && !(kind === 'dbt' && dbtOriginOf(sources)))
    .map((kind) => ({ rule: `source ${kind}`, message: `the rows in ${kind} are not read` }));
}

/** A relationship's check looks for orphans only. `unique` shows that a value has one row. */
function cardinalities(contract: Contract): UncheckedRule[] {
  const { fields, relationships = [] } = contract;
  const keys = [
    ...fields.flatMap(({ name, unique }) => (unique ? [[name]] : [])),
    ...uniqueKeysOf(contract).map(({ columns }) => columns),
  ];
  return relationships.flatMap(({ source_column, target_table, relationship_type: type, severity }) => {
    const [columns, column] = [columnsIn(source_column), columnsText(source_column)];
    const isKey = keys.some((key) => key.every((name) => columns.some((own) => sameName(own, name))));
    if (type !== 'one-to-one' || isKey) return [];
    const fix = columns.length > 1 ? `Add [${columns.join(', ')}] to unique_keys` : `Add unique: true to ${column}`;
    const message = `nothing checks that a row of ${target_table} has only one here. ${fix}`;
    return { rule: `one-to-one with ${target_table}`, column, severity, message };
  });
}

/** Everything that a contract asks of the data and no check runs. */
export function uncheckedRules(contract: Contract): UncheckedRule[] {
  const declared = (contract.unchecked ?? []).map((one) => ({
    ...one,
    message: `declared, but no check runs it: ${one.rule}`,
  }));
  return [...declared, ...zodRules(contract), ...otherSources(contract), ...cardinalities(contract)];
}
