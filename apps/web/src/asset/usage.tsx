import type { AssetDetail } from '@cadastre/views/schemas/assets';
import type { ReactNode } from 'react';
import { Snippet } from '../components/controls.tsx';
import { Section } from '../components/page.tsx';
import { SITE_WRITTEN } from '../data/source.ts';
import { shellWord } from '../format.ts';
import { href } from '../router.ts';

export function Usage({ name, package: from, location }: AssetDetail): ReactNode {
  const table = `"${name.replaceAll('"', '""')}"`;
  const files = !SITE_WRITTEN && <a href={href('dataset', { did: `mesh:${name}` })}>Its files in the registry</a>;
  const program = `import { assets } from ${JSON.stringify(from?.name)};\n\nfor await (const row of assets[${JSON.stringify(name)}].read()) console.log(row);`;
  return (
    <Section title="Use it" actions={files}>
      <div className="inset stack tight">
        <Snippet label="Files" text={location} />
        <Snippet label="Query" text={`cadastre sql ${shellWord(`SELECT * FROM ${table} LIMIT 10`)}`} />
        {from && <Snippet label="Install" text={`npm install ${shellWord(`${from.name}@${from.version}`)}`} />}
        {from && <Snippet label="Read" text={program} />}
      </div>
    </Section>
  );
}
