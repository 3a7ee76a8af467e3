import { existsSync } from 'node:fs';
import type { Catalog } from '@cadastre/catalog/catalog';
import { type Bound, Contracts } from '@cadastre/catalog/contracts/contracts';
import type { Diagnostic } from '@cadastre/catalog/contracts/entity-files';
import { referenceLocation } from '@cadastre/catalog/contracts/reference-tables';
import { unknownAsset } from '@cadastre/catalog/names';
import { findingText } from '@cadastre/catalog/products/finding-text';
import { packageFindings, refuseUnbuilt } from '@cadastre/catalog/products/findings';
import { inputName } from '@cadastre/catalog/products/majors';
import { findColumn, namesOf } from '@cadastre/contract/columns';
import { dbtOriginOf } from '@cadastre/contract/dbt/origin';
import { ruleProblems } from '@cadastre/contract/rules';
import { columnsIn } from '@cadastre/contract/table-rules';
import type { Problem } from '@cadastre/core/problems';
import { suggest } from '@cadastre/core/suggest';
import { compareText, count, few, sameName } from '@cadastre/core/text';
import { isLocal } from '@cadastre/storage/schemes';
import { shortPath } from '@cadastre/system/paths';
import { readConfig } from '@cadastre/workspace/config';
import type { Config } from '@cadastre/workspace/settings/schema';

export interface Validation {
  readonly ok: boolean;
  readonly entities: number;
  readonly problems: readonly Diagnostic[];
  readonly warnings: readonly Diagnostic[];
  /** What zod schemas and ODCS documents say that their contracts do not. */
  readonly notCarried: readonly Diagnostic[];
}

function sourceProblems({ catalog }: Contracts, declaration: Bound): Problem[] {
  const table = declaration.outline.sources?.lakehouse?.table;
  if (table !== undefined && !declaration.entry)
    return [
      { path: ['sources', 'lakehouse', 'table'], message: unknownAsset(table, catalog.named(table), catalog.names) },
    ];
  const location = referenceLocation(declaration);
  if (location === undefined || !isLocal(location) || existsSync(location)) return [];
  const message = `${shortPath(location)} is not there. Give the path from this file's folder.`;
  return [{ path: ['sources', 'file', 'path'], message }];
}

function relationshipProblems(contracts: Contracts, { outline }: Bound): Problem[] {
  return (outline.relationships ?? []).flatMap(({ target_table: table, target_column: wanted }, i): Problem | [] => {
    if (table === undefined) return [];
    const target = contracts.target(table);
    if (!target) {
      const message = `No entity or asset is named "${table}". ${suggest(table, contracts.names)}`;
      return { path: ['relationships', i, 'target_table'], message };
    }
    const declared = (target.declaration?.outline.fields ?? []).flatMap(({ name }) => name ?? []);
    const columns = [...new Set([...declared, ...namesOf(target.entry?.columns ?? [])])];
    if (target.entry?.refused && declared.length === 0) return [];
    const column = columnsIn(wanted).find((one) => !columns.some((name) => sameName(name, one)));
    if (column === undefined) return [];
    const message = `${table} has no column "${column}". ${suggest(column, columns)}`;
    return { path: ['relationships', i, 'target_column'], message };
  });
}

function lineageProblems(contracts: Contracts, { outline }: Bound, { external, unions }: Config): Problem[] {
  const others = [...external, ...Object.keys(unions)];
  return (['upstream', 'downstream'] as const).flatMap((side) =>
    (outline.lineage?.[side] ?? []).flatMap((name, i): Problem | [] => {
      const path = ['lineage', side, i];
      if (sameName(name, outline.entity ?? '') && !others.some((other) => sameName(other, name)))
        return { path, message: 'An entity is not made from itself. Remove this.' };
      if (contracts.target(name) || others.some((other) => sameName(other, name))) return [];
      const fix = `${suggest(name, [...contracts.names, ...others])} List an outside system under "external" in cadastre.yaml.`;
      return { path, message: `No entity or asset is named "${name}". ${fix}` };
    }),
  );
}

function cautions({ outline, entry, spelling }: Bound): Problem[] {
  const { sources, freshness, fields = [] } = outline;
  const found = fields.flatMap(({ name = '', is_pii }, i): Problem | [] =>
    is_pii && entry?.partitionKey.some((key) => sameName(key, name))
      ? {
          path: ['fields', i, 'is_pii'],
          message: `${name} is a partition key, so its values appear in paths. Use another key.`,
        }
      : [],
  );
  for (const [i, { constraints }] of fields.entries()) {
    const posix = /\[:\^?[a-z]+:\]/.exec(constraints?.pattern ?? '')?.[0];
    const message = `Patterns are JavaScript's, where ${posix} is no class but those characters. Write a range, as in [A-Za-z].`;
    if (posix) found.push({ path: ['fields', i, 'constraints', 'pattern'], message });
  }
  // In dbt only a source can have a freshness.
  const isBuilt = dbtOriginOf(sources)?.node.startsWith('source.') === false;
  if (!sources?.lakehouse || freshness || spelling === 'product' || isBuilt) return found;
  const message =
    'This has no freshness, so nothing tells when it stops being loaded. Add freshness: { sla_minutes: … }.';
  return [...found, { path: ['sources', 'lakehouse'], message }];
}

/** Names that point at nothing. Unlike mistakes within a file, they do not stop `build` or `check`. */
export function danglingIn(contracts: Contracts): { problems: Diagnostic[]; warnings: Diagnostic[] } {
  const config = readConfig(contracts.catalog.workspace);
  const [problems, warnings]: [Diagnostic[], Diagnostic[]] = [[], []];
  for (const declaration of contracts.declarations) {
    const { locate, spelling } = declaration;
    // Entity files can be validated where no lake has been scanned, as in a pull request.
    const isUnknowable = contracts.catalog.entries.length === 0 && declaration.outline.sources?.lakehouse;
    (isUnknowable ? warnings : problems).push(...sourceProblems(contracts, declaration).map(locate));
    problems.push(...relationshipProblems(contracts, declaration).map(locate));
    // A product is made in its owner's workspace, from inputs that this one need not have.
    (spelling === 'product' ? warnings : problems).push(...lineageProblems(contracts, declaration, config).map(locate));
  }
  return { problems, warnings };
}

/** Packages that cannot be used, and products that use a column which their input no longer has. */
function packageProblems({ catalog }: Contracts): Diagnostic[] {
  const file = shortPath(catalog.workspace.configFile);
  const lost = catalog.entries.flatMap((entry) =>
    Object.entries(entry.columnLineage?.uses ?? {}).flatMap(([name, columns]) => {
      const [input] = catalog.named(inputName(catalog, entry.madeFrom, name));
      const gone = input && !input.refused ? columns.filter((column) => !findColumn(input.columns, column)) : [];
      const version = input?.package ? ` ${input.package.version}` : '';
      return gone.length
        ? `${entry.name} (owned by ${entry.owner}) uses ${few(gone)} of ${input?.name}, which${version && ` in${version}`} is gone. Publish it again from that version, or install the one that it was made from beside it.`
        : [];
    }),
  );
  return [...packageFindings(catalog).map((one) => `${findingText(one)}.`), ...lost].map((message) => ({
    file,
    line: null,
    path: 'packages',
    message,
  }));
}

const byPlace = (a: Diagnostic, b: Diagnostic): number => compareText(a.file, b.file) || (a.line ?? 0) - (b.line ?? 0);

/** Finds every mistake in a workspace's contracts, without reading any data. */
export async function validate(catalog: Catalog): Promise<Validation> {
  refuseUnbuilt(catalog, { needsLakes: false });
  const contracts = await Contracts.read(catalog);
  const dangling = danglingIn(contracts);
  const problems = [
    ...contracts.problems,
    ...contracts.unusable.values(),
    ...dangling.problems,
    ...packageProblems(contracts),
  ];
  if (contracts.declarations.some(({ outline }) => outline.rules?.length))
    problems.push(...(await (await import('./validate-rules.ts')).sqlRuleProblems(contracts)));
  const warnings = [...contracts.warnings, ...dangling.warnings];
  for (const declaration of contracts.declarations) warnings.push(...cautions(declaration).map(declaration.locate));

  const products = contracts.entities.filter(({ spelling, entry }) => spelling === 'product' && !entry?.refused);
  for (const { contract, locate } of products) problems.push(...ruleProblems(contract).map(locate));
  const ageless = products.flatMap(({ contract }) => (contract.freshness ? [] : contract.entity));
  if (ageless.length > 0) {
    const message = `No freshness is set for ${count(ageless.length, 'product')}: ${few(ageless, 3)}. Add it in defineProduct.`;
    warnings.push({ file: shortPath(catalog.workspace.configFile), line: null, path: 'packages', message });
  }
  return {
    ok: problems.length === 0,
    entities: contracts.declarations.length,
    problems: problems.sort(byPlace),
    warnings: warnings.sort(byPlace),
    notCarried: contracts.notCarried,
  };
}
