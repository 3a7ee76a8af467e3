import type { Catalog } from '@cadastre/catalog/catalog';
import type { Entry } from '@cadastre/catalog/entry';
import { PrivacyPolicy } from '@cadastre/catalog/privacy/policy';
import { deprecationOf, deprecationText } from '@cadastre/contract/deprecation';
import { fold, sameName } from '@cadastre/core/text';
import { withEngine } from '@cadastre/lake/query/engine';
import { ColumnTrace } from './column-lineage.ts';
import { withoutValues } from './redact.ts';
import { parseQuery } from './syntax.ts';

/** A name in a statement, and the assets behind it. */
export interface NamedTable {
  readonly name: string;
  readonly entries: readonly Entry[];
}

export interface Notices {
  /** On what the statement uses and is deprecated. */
  readonly warnings: readonly string[];
  /** The statement as the query log may have it, if it may. */
  readonly loggable?: string;
}

/** What the contracts of a statement's tables mean for it. */
export async function noticesFor(catalog: Catalog, sql: string, tables: readonly NamedTable[]): Promise<Notices> {
  const policy = await PrivacyPolicy.now(catalog, 'operator');
  const entries = [...new Set(tables.flatMap((table) => table.entries))];
  const now = new Date();
  const fieldsOf = (entry: Entry) => policy.contracts.of(entry)?.contract?.fields ?? [];
  const ofAssets = entries.flatMap((entry) => {
    const deprecation = entry.deprecated ?? deprecationOf(policy.contracts.of(entry)?.contract ?? {});
    return deprecation ? `${entry.name} ${deprecationText(deprecation, now)}.` : [];
  });
  const isPersonal = (name: string): boolean => entries.some((entry) => policy.asset(entry).isPersonal(name));
  const columns = entries.flatMap((entry) => entry.columns.map(({ name }) => name));
  if (!columns.some(isPersonal) && !entries.flatMap(fieldsOf).some(deprecationOf))
    return { warnings: ofAssets, loggable: sql };

  return withEngine(async (engine) => {
    // Trino's dialect may not parse, and then any column that the text names counts.
    const tree = await parseQuery(engine, sql).catch(() => undefined);
    const known = tables.map(({ name, entries: own }) => ({ name, columns: own.flatMap((entry) => entry.columns) }));
    const trace = tree && new ColumnTrace(tree, known);
    const named = known.flatMap(({ name: input, columns: own }) =>
      own.flatMap(({ name }) => (fold(sql).includes(fold(name)) ? { input, column: name } : [])),
    );
    const referred = trace?.referred ?? named;
    const used = [...referred, ...(trace?.sourcesOf() ?? [])];
    const ofColumns = entries.flatMap((entry) =>
      fieldsOf(entry).flatMap((field) => {
        const isUsed = used.some(
          ({ input, column }) =>
            sameName(column, field.name) && tables.some((one) => one.name === input && one.entries.includes(entry)),
        );
        const deprecation = isUsed && deprecationOf(field);
        return deprecation ? `${entry.name}.${field.name} ${deprecationText(deprecation, now)}.` : [];
      }),
    );
    const warnings = [...ofAssets, ...ofColumns];
    if (!referred.some(({ column }) => isPersonal(column))) return { warnings, loggable: sql };
    const harmless = new Set(columns.filter((name) => !isPersonal(name)).map(fold));
    return { warnings, loggable: await withoutValues(engine, sql, harmless).catch(() => undefined) };
  });
}
