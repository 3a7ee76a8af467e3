import type { Contract } from '@cadastre/contract/contract';
import { columnsText, rowLimitsText, targetText } from '@cadastre/contract/table-rules';
import { type Derived, deriveChecks } from '@cadastre/quality/checks/derive';
import { idOf } from '@cadastre/quality/checks/model';
import type { Check } from './schemas/checks.ts';
import type { TableDetail } from './schemas/detail.ts';

/** Nothing for what a single column promises, which is shown with the column. */
function ruleText(derived: Derived): string | undefined {
  switch (derived.on) {
    case 'key':
      return `${columnsText(derived.columns)} is unique`;
    case 'required field':
      return `${derived.field.name}.${derived.path} is required`;
    case 'row count':
      return `It has ${rowLimitsText(derived.limits)} rows`;
    case 'relationship':
      return `${columnsText(derived.relationship.source_column)} refers to ${targetText(derived.relationship)}`;
    case 'sql':
      return derived.rule.name;
    case 'nothing':
      return [derived.check.column ?? [], derived.check.target ?? []].flat().join(': ');
    case 'field':
    case 'files':
    case 'rows':
      return undefined;
  }
}

/** A contract's rules, each with its result in the last run if it had one. */
export function rulesOf(contract: Contract, checks: readonly Check[] = []): TableDetail['rules'] {
  const results = new Map(checks.map((check) => [idOf(check), check]));
  return deriveChecks(contract).flatMap((derived) => {
    const [text, last] = [ruleText(derived), results.get(idOf(derived.check))];
    if (text === undefined) return [];
    return {
      text,
      sql: derived.on === 'sql' ? derived.rule.sql.trim() : null,
      severity: derived.check.severity,
      result: last ? { status: last.status, message: last.message, ranAt: last.ranAt } : null,
    };
  });
}
