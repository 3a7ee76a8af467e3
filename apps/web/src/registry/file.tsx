import { grouped } from '@cadastre/core/text';
import type { FileName, RegistryFile } from '@cadastre/registry/model';
import type { ReactNode } from 'react';
import { Badge, None } from '../components/badges.tsx';
import { Facts, Page, Section } from '../components/page.tsx';
import { Loaded } from '../components/states.tsx';
import { did, useGet } from '../data/registry.ts';
import { mqlName } from '../format.ts';
import { href, useParam } from '../router.ts';
import { DatasetLinks } from './datasets.tsx';
import { createdText, MetadataTable, sizeText } from './parts.tsx';

const MOST_RELATIVES = 20;

interface RelativesProps {
  readonly title: string;
  readonly files: readonly FileName[];
  readonly all: string;
  readonly query: string;
}

function Relatives({ title, files, all, query }: RelativesProps): ReactNode {
  return (
    <div>
      <h3>
        {title} ({grouped(files.length)})
      </h3>
      <ul>
        {files.slice(0, MOST_RELATIVES).map((file) => (
          <li key={file.fid}>
            <a href={href('file', { fid: file.fid })}>{did(file)}</a>
          </li>
        ))}
      </ul>
      {files.length > 0 ? (
        <a className="more" href={href('query', { q: `${all}(${query})` })}>
          All {all}
        </a>
      ) : (
        <None>none</None>
      )}
    </div>
  );
}

function Body({ file }: { readonly file: RegistryFile }): ReactNode {
  const { namespace, datasets = [], updated_by, updated_timestamp, retired_by, retired_timestamp } = file;
  const query = `files ${mqlName(namespace, file.name)}`;
  const when = (creator: string | null, created_timestamp: number | null) =>
    created_timestamp !== null && createdText({ creator, created_timestamp });
  const checksums = Object.entries(file.checksums).map(([type, sum]) => [
    `Checksum ${type}`,
    <code key={type}>{sum}</code>,
  ]);
  const facts = {
    Id: <code>{file.fid}</code>,
    Namespace: <a href={href('namespace', { name: namespace })}>{namespace}</a>,
    Size: sizeText(file.size),
    Created: createdText(file),
    Updated: when(updated_by, updated_timestamp),
    Retired: file.retired && (when(retired_by, retired_timestamp) || 'yes'),
    ...Object.fromEntries(checksums),
    Datasets: datasets.length > 0 && <DatasetLinks dids={datasets.map(did)} />,
  };
  return (
    <>
      <div className="card">
        <Facts facts={facts} />
      </div>
      <Section title="Provenance">
        <div className="inset provenance">
          <Relatives title="Parents" files={file.parents ?? []} all="ancestors" query={query} />
          <p>
            <span>{did(file)}</span>
          </p>
          <Relatives title="Children" files={file.children ?? []} all="descendants" query={query} />
        </div>
      </Section>
      <MetadataTable metadata={file.metadata ?? {}} />
    </>
  );
}

export function FilePage(): ReactNode {
  const asked = { fid: useParam('fid'), did: useParam('did') };
  const query = useGet<RegistryFile>('file', { ...asked, metadata: true, provenance: true, datasets: true });
  return (
    <Page
      title={query.data?.name ?? 'File'}
      above="File"
      actions={query.data?.retired && <Badge tone="warn">retired</Badge>}
    >
      <Loaded query={query}>{(file) => <Body file={file} />}</Loaded>
    </Page>
  );
}
