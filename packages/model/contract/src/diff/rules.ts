import { fold } from '@cadastre/core/text';
import { type Contract, SEVERITIES, type Severity } from '../contract.ts';
import { columnsText, requiredFieldsOf, rowLimitsText, uniqueKeysOf } from '../table-rules.ts';
import { type Change, fromTo, promise } from './change.ts';

interface Stated {
  readonly what: string;
  readonly severity?: Severity;
  /** Whether one query implies another cannot be told, so any change to this may let new rows in. */
  readonly body?: string;
}

/** By a name that does not depend on letter case or the order of a key's columns. */
function statedIn(contract: Contract): Map<string, Stated> {
  const { fields, rules = [], row_count: rowCount } = contract;
  const keys = uniqueKeysOf(contract).map(({ columns, severity }) => ({
    what: `the unique key ${columnsText(columns.toSorted())}`,
    severity,
  }));
  const required = fields.flatMap((field) =>
    requiredFieldsOf(field).map(({ path, severity }) => ({
      what: `the required field ${field.name}.${path}`,
      severity,
    })),
  );
  const queries = rules.map(({ name, sql, severity }) => ({ what: `the rule "${name}"`, severity, body: sql.trim() }));
  const counts = rowCount ? [{ what: 'the limit on rows', severity: rowCount.severity }] : [];
  return new Map([...keys, ...required, ...queries, ...counts].map((one) => [fold(one.what), one]));
}

function limitChanges({ row_count: was }: Contract, { row_count: is }: Contract): Change[] {
  if (!was || !is || rowLimitsText(was) === rowLimitsText(is)) return [];
  const isWeaker = (is.min ?? 0) < (was.min ?? 0) || (is.max ?? Infinity) > (was.max ?? Infinity);
  return [promise('rule', isWeaker, fromTo('the limit on rows', rowLimitsText(was), rowLimitsText(is)))];
}

/** The differences in keys, counts of rows, required fields and SQL rules. */
export function ruleChanges(before: Contract, after: Contract): Change[] {
  const [was, is] = [statedIn(before), statedIn(after)];
  const changed = [...was].flatMap(([name, { what, body, severity: old = 'critical' }]): Change | [] => {
    const same = is.get(name);
    if (!same || same.body !== body) return promise('rule', true, `${what} is ${same ? 'changed' : 'removed'}`);
    const { severity: now = 'critical' } = same;
    const isWeaker = SEVERITIES.indexOf(now) > SEVERITIES.indexOf(old);
    return now === old ? [] : promise('rule', isWeaker, fromTo(`the severity of ${what}`, old, now));
  });
  const added = [...is].flatMap(([name, { what }]) =>
    was.has(name) ? [] : promise('rule', false, `${what} is added`),
  );
  return [...changed, ...limitChanges(before, after), ...added];
}
