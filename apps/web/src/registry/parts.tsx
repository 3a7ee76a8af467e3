import { jsonText, type Metadata, member, merged } from '@cadastre/core/json';
import { byteSize, grouped } from '@cadastre/core/text';
import type { Created, Dataset, NamedQuery, Owned, RegistryFile, Rule, Rules } from '@cadastre/registry/model';
import type { Page } from '@cadastre/registry/pages';
import type { ReactNode } from 'react';
import { Badge, None } from '../components/badges.tsx';
import { Section } from '../components/page.tsx';
import { Empty, Loaded } from '../components/states.tsx';
import { type Column, Pager, Table } from '../components/table.tsx';
import { asOf, datasetHref, did, namedQueryHref, useGet } from '../data/registry.ts';
import { PAGE_SIZE } from '../data/source.ts';
import { moment } from '../format.ts';
import { href, useParam } from '../router.ts';

export function ownerOf({ owner_user, owner_role }: Owned): ReactNode {
  return owner_role ? `role ${owner_role}` : (owner_user ?? <None>admins</None>);
}

export function createdText({ creator, created_timestamp }: Created): string {
  return `${moment(created_timestamp)}${creator ? ` by ${creator}` : ''}`;
}

export function sizeText(bytes: number | bigint): string {
  return bytes < 1000 ? byteSize(Number(bytes)) : `${byteSize(Number(bytes))} (${grouped(bytes)} bytes)`;
}

export const describing = {
  head: 'Description',
  kind: 'wide',
  cell: (row: { description: string | null }) => row.description || <None />,
} as const;

const created: Column<Created> = { head: 'Created', kind: 'short', cell: (row) => moment(row.created_timestamp) };

export const FILE_COLUMNS: Column<RegistryFile>[] = [
  {
    head: 'File',
    kind: 'wide',
    cell: (file) => (
      <>
        <a href={href('file', { fid: file.fid })}>{did(file)}</a> {file.retired && <Badge tone="warn">retired</Badge>}
      </>
    ),
  },
  { head: 'Size', kind: 'number', cell: ({ size }) => byteSize(Number(size)) },
  { head: 'Creator', cell: ({ creator }) => creator ?? <None /> },
  created,
];

export function Flags({ frozen, monotonic }: Dataset): ReactNode {
  return (
    <>
      {frozen && <Badge>frozen</Badge>} {monotonic && <Badge>monotonic</Badge>}
    </>
  );
}

export const DATASET_COLUMNS: Column<Dataset>[] = [
  {
    head: 'Dataset',
    kind: 'wide',
    cell: (dataset) => (
      <>
        <a href={datasetHref(dataset)}>{did(dataset)}</a> <Flags {...dataset} />
      </>
    ),
  },
  describing,
  { head: 'Files', kind: 'number', cell: ({ file_count }) => grouped(file_count) },
  created,
];

export const QUERY_COLUMNS: Column<NamedQuery>[] = [
  { head: 'Named query', cell: (query) => <a href={namedQueryHref(query)}>{did(query)}</a> },
  describing,
  { head: 'MQL', kind: 'wide', cell: ({ source }) => <code className="mql">{source}</code> },
  created,
];

interface ListProps<T> {
  readonly path: string;
  readonly params?: object;
  readonly label: string;
  readonly columns: readonly Column<T>[];
  /** It has a column of counts. */
  readonly hasCounts?: boolean;
  /** What to do when there are none. */
  readonly children: ReactNode;
}

export function List<T>({ path, params, label, columns, hasCounts, children }: ListProps<T>): ReactNode {
  const query = useGet<Page<T>>(path, { ...params, cursor: useParam('cursor'), limit: PAGE_SIZE });
  return (
    <Loaded query={query}>
      {(page) =>
        page.items.length === 0 ? (
          <Empty title={`There are no ${label.toLowerCase()} yet.`}>{children}</Empty>
        ) : (
          <>
            <Table label={label} columns={columns} rows={page.items} />
            {hasCounts && <p className="table-note">Counts include retired files, and are {asOf(query)}.</p>}
            <Pager page={page} />
          </>
        )
      }
    </Loaded>
  );
}

/** One value as JSON. It is written inside its dictionary, which knows whether 120 was 120.0. */
export function valueIn(metadata: Metadata, key: string): string {
  const value = member(metadata, key);
  if (typeof value !== 'number') return value === undefined ? '' : jsonText(value);
  const alone = merged(
    metadata,
    {},
    Object.keys(metadata).filter((other) => other !== key),
  );
  return jsonText(alone).slice(JSON.stringify(key).length + 2, -1);
}

export function MetadataTable({
  metadata,
  note,
}: {
  readonly metadata: Metadata;
  readonly note?: ReactNode;
}): ReactNode {
  const keys = Object.keys(metadata).sort();
  return (
    <Section title="Metadata" note={keys.length === 0 ? 'It has none.' : note}>
      {keys.length > 0 && (
        <Table
          label="Metadata"
          rows={keys}
          columns={[
            { head: 'Key', cell: (key) => <code className="name">{key}</code> },
            { head: 'Value', kind: 'wide', cell: (key) => <code>{valueIn(metadata, key)}</code> },
          ]}
        />
      )}
    </Section>
  );
}

function demands({ required, values, min, max, pattern }: Rule): string {
  return [
    required && 'required',
    values && `one of ${jsonText(values)}`,
    min !== undefined && `≥ ${min}`,
    max !== undefined && `≤ ${max}`,
    pattern && `matches ${pattern}`,
  ]
    .filter(Boolean)
    .join(' · ');
}

export function RuleTable({ title, rules }: { readonly title: string; readonly rules: Rules }): ReactNode {
  const rows = Object.entries(rules);
  return (
    <Section title={title} note={rows.length === 0 && 'It has none.'}>
      {rows.length > 0 && (
        <Table
          label={title}
          rows={rows}
          columns={[
            { head: 'Key', cell: ([key]) => <code className="name">{key}</code> },
            { head: 'Type', kind: 'short', cell: ([, { type = 'any' }]) => <code>{type}</code> },
            { head: 'Rule', kind: 'wide', cell: ([, rule]) => demands(rule) || <None /> },
            { head: 'Description', kind: 'wide', cell: ([, { description }]) => description ?? <None /> },
          ]}
        />
      )}
    </Section>
  );
}
