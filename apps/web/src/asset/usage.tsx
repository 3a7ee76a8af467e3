import { shellWord } from '@cadastre/core/text';
import { snippetsFor } from '@cadastre/iceberg/snippets';
import type { AssetDetail } from '@cadastre/views/schemas/detail';
import type { ReactNode } from 'react';
import { None } from '../components/badges.tsx';
import { Snippet } from '../components/controls.tsx';
import { Section } from '../components/page.tsx';
import { SITE_WRITTEN } from '../data/source.ts';
import { href } from '../router.ts';

export function Usage({ name, package: from, location, path, notServed }: AssetDetail): ReactNode {
  const snippets = !SITE_WRITTEN && notServed === null && snippetsFor(name, window.location.origin);
  const table = `"${name.replaceAll('"', '""')}"`;
  const files = !SITE_WRITTEN && <a href={href('dataset', { did: `mesh:${name}` })}>Its files in the registry</a>;
  // An earlier major version has another name in the catalog than in its package, whose folder has the latter.
  const program = `import { assets } from ${JSON.stringify(from?.name)};\n\nfor await (const row of assets[${JSON.stringify(path.split('/').at(-1))}].read()) console.log(row);`;
  return (
    <Section title="Use it" actions={files}>
      <div className="inset stack tight">
        {/* A product's folder may hold the files of other versions too. */}
        {from ? (
          <Snippet label="Files" text={`cadastre show ${shellWord(name)} --files`} />
        ) : (
          <Snippet label="Files" text={location} />
        )}
        <Snippet label="Query" text={`cadastre sql ${shellWord(`SELECT * FROM ${table} LIMIT 10`)}`} />
        {from && <Snippet label="Install" text={`npm install ${shellWord(`${from.name}@${from.version}`)}`} />}
        {from && <Snippet label="Read" text={program} />}
        {snippets && <Snippet label="Python" text={snippets.python} />}
        {snippets && <Snippet label="DuckDB" text={`# After the lines for Python\n${snippets.duckdb}`} />}
        {snippets && <Snippet label="Trino" text={snippets.trino} />}
        {!SITE_WRITTEN && notServed && <None>{notServed}</None>}
      </div>
    </Section>
  );
}
