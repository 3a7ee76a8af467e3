import { type Contracts, type KnownTable, tableNameOf } from '@cadastre/catalog/contracts/contracts';
import { referenceLocation } from '@cadastre/catalog/contracts/reference-tables';
import { columnDescription, placeOf, subjectOf } from '@cadastre/catalog/entry';
import { type Lineage, lineageOf, linksFrom } from '@cadastre/catalog/lineage/lineage';
import { PrivacyPolicy } from '@cadastre/catalog/privacy/policy';
import { standings } from '@cadastre/catalog/state/verifications';
import { tableTypeOf } from '@cadastre/contract/contract';
import { columnsText } from '@cadastre/contract/table-rules';
import { distinct } from '@cadastre/core/collections';
import { fold } from '@cadastre/core/text';
import type { Cell } from '@cadastre/database/database';
import { shortPath } from '@cadastre/system/paths';
import { checkTables, type HistoryRows } from './checks.ts';

/** Types that DuckDB and PostgreSQL spell alike. */
type Type = 'TEXT' | 'BOOLEAN' | 'BIGINT' | 'FLOAT8' | 'TIMESTAMPTZ';

export interface MetadataTable {
  readonly name: string;
  readonly columns: Readonly<Record<string, Type>>;
  readonly rows: readonly (readonly Cell[])[] | HistoryRows;
}

/** A table as it is put together, in which a missing value may be `undefined`. */
type SparseTable = Omit<MetadataTable, 'rows'> & { readonly rows: readonly (readonly (Cell | undefined)[])[] };

const texts = (...names: string[]): Record<string, Type> => Object.fromEntries(names.map((name) => [name, 'TEXT']));

function columnRows(policy: PrivacyPolicy, { name: table, entry, contract }: KnownTable): SparseTable['rows'] {
  const fields = contract?.fields ?? [];
  const declared = new Set(fields.map(({ name }) => fold(name)));
  const undeclared = (entry ? policy.asset(entry).entry(entry).columns : []).filter(
    ({ name }) => !declared.has(fold(name)),
  );
  return [
    ...fields.map((one) => [
      table,
      one.name,
      one.data_type,
      one.semantic_type,
      one.is_pii ?? false,
      one.is_nullable,
      one.description,
    ]),
    // Null, because nobody has said whether these are personal or nullable.
    ...undeclared.map(({ name, type }) => [
      table,
      name,
      type,
      null,
      null,
      null,
      entry && columnDescription(entry, name),
    ]),
  ];
}

function contractTables(policy: PrivacyPolicy, { relationships }: Lineage): SparseTable[] {
  const { contracts } = policy;
  const { entities, catalog, tables } = contracts;
  return [
    {
      name: 'catalog_tables',
      columns: { ...texts('table_name', 'description', 'owner', 'classification'), freshness_sla_minutes: 'FLOAT8' },
      rows: tables.map(({ name, entry, contract }) => [
        name,
        contract?.description ?? entry?.description,
        contract?.owner ?? entry?.owner,
        contract?.classification,
        contract?.freshness?.sla_minutes,
      ]),
    },
    {
      name: 'catalog_columns',
      columns: {
        ...texts('table_name', 'column_name', 'data_type', 'semantic_type'),
        is_pii: 'BOOLEAN',
        is_nullable: 'BOOLEAN',
        description: 'TEXT',
      },
      rows: tables.flatMap((table) => columnRows(policy, table)),
    },
    {
      name: 'catalog_relationships',
      columns: texts('source_table', 'source_column', 'target_table', 'target_column', 'relationship_type'),
      rows: relationships.map(({ from, to, relationship }) => [
        from,
        columnsText(relationship.source_column),
        to,
        columnsText(relationship.target_column),
        relationship.relationship_type,
      ]),
    },
    {
      name: 'catalog_entities',
      columns: texts('entity', 'table_name', 'table_type', 'spelling', 'defined_in', 'reference_file'),
      rows: entities.map((entity) => {
        const { contract, spelling, file } = entity;
        const paths = [file, referenceLocation(entity)].map((path) => path && shortPath(path, catalog.workspace.root));
        return [contract.entity, tableNameOf(entity), tableTypeOf(contract), spelling, ...paths];
      }),
    },
  ];
}

function lineageTables(lineage: Lineage): SparseTable[] {
  const { nodes, graph } = lineage;
  const isExternal = (name: string): boolean => nodes.named(name).kind === 'external';
  const tables = distinct(graph.edges.map(({ from }) => from)).filter((name) => !nodes.named(name).job);
  const links = tables.flatMap((name) => distinct(linksFrom(lineage, name), ({ to }) => to));
  const jobCells = (id?: string): (string | undefined)[] => {
    const job = id === undefined ? undefined : nodes.named(id).job;
    return [job?.namespace, job?.name];
  };
  return [
    {
      name: 'catalog_lineage',
      columns: { ...texts('upstream_table', 'downstream_table'), is_external: 'BOOLEAN' },
      rows: links.map(({ from, to }) => [from, to, isExternal(from) || isExternal(to)]),
    },
    {
      name: 'catalog_jobs',
      columns: texts('job_namespace', 'job_name', 'table_name', 'role'),
      rows: graph.edges
        .filter(({ by }) => by === 'job')
        .map(({ from, to }) =>
          nodes.named(to).job ? [...jobCells(to), from, 'input'] : [...jobCells(from), to, 'output'],
        ),
    },
    {
      name: 'catalog_column_lineage',
      columns: {
        ...texts('upstream_table', 'upstream_column', 'downstream_table', 'downstream_column'),
        is_indirect: 'BOOLEAN',
        ...texts('job_namespace', 'job_name'),
      },
      rows: lineage
        .columns()
        .map((one) => [one.from, one.fromColumn, one.to, one.toColumn, one.isIndirect, ...jobCells(one.job)]),
    },
  ];
}

function storageTables(policy: PrivacyPolicy): SparseTable[] {
  const { catalog } = policy.contracts;
  const standingOf = standings(catalog.workspace);
  return [
    {
      name: 'catalog_layouts',
      columns: {
        ...texts('table_name', 'subject', 'location', 'format', 'partition_key', 'package', 'package_version'),
        file_count: 'BIGINT',
        row_count: 'BIGINT',
        byte_count: 'BIGINT',
      },
      rows: catalog.entries.map((entry) => {
        const { name, origin, format, partitionKey, files, rows, bytes } = entry;
        const release = [entry.package?.name, entry.package?.version];
        const measured = [format, partitionKey.join(', '), ...release, files, rows, bytes];
        return [name, subjectOf(entry), placeOf(origin), ...measured.map((cell) => (entry.refused ? null : cell))];
      }),
    },
    {
      name: 'catalog_drift',
      columns: { ...texts('table_name', 'status'), verified_at: 'TIMESTAMPTZ', error: 'TEXT' },
      rows: catalog.entries.map((entry) => [
        entry.name,
        standingOf(entry).status,
        standingOf(entry).verifiedAt,
        policy.asset(entry).entry(entry).error,
      ]),
    },
  ];
}

/** The `_metadata` schema as plain rows, from the catalog, the contracts and the check history. */
export async function metadataTables(contracts: Contracts): Promise<MetadataTable[]> {
  const policy = PrivacyPolicy.of(contracts, 'member');
  const lineage = await lineageOf(contracts);
  const described = [...contractTables(policy, lineage), ...lineageTables(lineage), ...storageTables(policy)].map(
    (table) => ({
      ...table,
      rows: table.rows.map((row) => row.map((cell) => cell ?? null)),
    }),
  );
  return [...described, ...(await checkTables(policy))];
}

export function columnList({ columns }: MetadataTable): string {
  return Object.entries(columns)
    .map(([name, type]) => `${name} ${type}`)
    .join(', ');
}
