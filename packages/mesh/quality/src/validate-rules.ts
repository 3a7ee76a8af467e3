import type { Bound, Contracts } from '@cadastre/catalog/contracts/contracts';
import type { Diagnostic } from '@cadastre/catalog/contracts/entity-files';
import type { Column } from '@cadastre/contract/columns';
import { InputError } from '@cadastre/core/errors';
import { type Engine, withEngine } from '@cadastre/lake/query/engine';
import { unionColumns } from '@cadastre/lake/query/union';
import { parseRule } from '@cadastre/sql/confined/rule';
import { bindRule } from '@cadastre/sql/confined/run-rule';
import { nameOf } from '@cadastre/sql/plan';
import { catalogName, ruleTableNamed, unknownRuleTable } from './checks/rule-tables.ts';
import { causeIn } from './checks/sql-rule.ts';

/** The columns of a table in a rule, or `undefined` where only a scan would tell. Throws if the name is a mistake. */
function columnsOf(contracts: Contracts, declaration: Bound, name: string): readonly Column[] | undefined {
  const { table, target } = ruleTableNamed(contracts, catalogName(contracts, declaration, name)) ?? {};
  if (table) return table.entries.some(({ refused }) => refused) ? undefined : unionColumns(table.entries);
  // Entity files can be validated where no lake has been scanned, and a product may read tables that only its owner has.
  if (target || contracts.catalog.entries.length === 0 || declaration.spelling === 'product') return undefined;
  throw unknownRuleTable(contracts, name);
}

async function mistakeIn(
  engine: Engine,
  contracts: Contracts,
  declaration: Bound,
  sql: string,
): Promise<string | undefined> {
  try {
    const rule = await parseRule(engine, sql);
    const tables = rule.tables.map(([reference]) => columnsOf(contracts, declaration, nameOf(reference)));
    if (tables.every((columns) => columns !== undefined)) await bindRule(engine, rule, tables);
    return undefined;
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return causeIn(error);
  }
}

/** The mistakes in SQL rules that show without any data: of syntax, and in the names of tables, columns and functions. */
export function sqlRuleProblems(contracts: Contracts): Promise<Diagnostic[]> {
  return withEngine(async (engine) => {
    await engine.run('SET enable_external_access = false');
    const problems: Diagnostic[] = [];
    for (const declaration of contracts.declarations) {
      for (const [i, { sql }] of declaration.outline.rules?.entries() ?? []) {
        const message = sql && (await mistakeIn(engine, contracts, declaration, sql));
        if (message) problems.push(declaration.locate({ path: ['rules', i, 'sql'], message }));
      }
    }
    return problems;
  });
}
