import { compareText, grouped } from '@cadastre/core/text';
import type { RegistryFile } from '@cadastre/registry/model';
import type { ReactNode } from 'react';
import { Badge, None } from '../components/badges.tsx';
import { Facts, Page, Section } from '../components/page.tsx';
import { Failure, Loaded } from '../components/states.tsx';
import { asOf, did, useAnswer, useGet } from '../data/registry.ts';
import { mqlName } from '../format.ts';
import { href, useParam } from '../router.ts';
import { DatasetLinks } from './datasets.tsx';
import { filesHref } from './file-count.tsx';
import { createdText, MetadataTable, sizeText } from './parts.tsx';

const MOST_RELATIVES = 20;

const SIDES = {
  parents: { title: 'Parents', further: 'ancestors' },
  children: { title: 'Children', further: 'descendants' },
};

interface RelativesProps {
  readonly side: keyof typeof SIDES;
  readonly of: RegistryFile;
}

function Relatives({ side, of: file }: RelativesProps): ReactNode {
  const [{ title, further }, all] = [SIDES[side], file[side] ?? []];
  const shown = all.toSorted((a, b) => compareText(did(a), did(b))).slice(0, MOST_RELATIVES);
  const records = useAnswer<{ items: RegistryFile[] }>('files/lookup', { files: shown.map(({ fid }) => ({ fid })) });
  const linkTo = (relation: string, text: string): ReactNode => (
    <a href={filesHref(`${relation}(files ${mqlName(file.namespace, file.name)})`)}>{text}</a>
  );
  return (
    <div>
      <h3>
        {title} ({grouped(all.length)})
      </h3>
      <ul>
        {shown.map((relative) => (
          <li key={relative.fid}>
            <a href={href('file', { fid: relative.fid })}>{did(relative)}</a>{' '}
            {records.data?.items.some(({ fid, retired }) => retired && fid === relative.fid) && (
              <Badge tone="warn">retired</Badge>
            )}
          </li>
        ))}
      </ul>
      {records.isError && <Failure error={records.error} />}
      {all.length > 0 ? (
        <p className="row more">
          {all.length > shown.length && linkTo(side, `All ${grouped(all.length)} ${side}`)}
          {linkTo(further, `All ${further}`)}
        </p>
      ) : (
        <None>none</None>
      )}
    </div>
  );
}

function Body({ file, time }: { readonly file: RegistryFile; readonly time: string }): ReactNode {
  const { namespace, datasets = [], updated_by, updated_timestamp, retired_by, retired_timestamp } = file;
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
      <Section title="Provenance" note={`Retired files are included, ${time}.`}>
        <div className="inset provenance">
          <Relatives side="parents" of={file} />
          <p>
            <span>{did(file)}</span>
          </p>
          <Relatives side="children" of={file} />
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
      <Loaded query={query}>{(file) => <Body file={file} time={asOf(query)} />}</Loaded>
    </Page>
  );
}
