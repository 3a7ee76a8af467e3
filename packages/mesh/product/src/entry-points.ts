import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { kindOf } from '@cadastre/contract/columns';
import type { Deprecation, Field } from '@cadastre/contract/contract';
import { deprecationOf, deprecationText } from '@cadastre/contract/deprecation';
import type { Manifest } from '@cadastre/contract/manifest';
import { CONTRACT_FILE, MANIFEST_FILE } from '@cadastre/contract/package-layout';
import { DISTRIBUTION } from '@cadastre/system/distribution';

/** No asset's name begins with `_`. */
const READER_FOLDER = '_reader';
const NOTICE = '// Written by "cadastre publish".';
const ELEMENTS: Record<string, string> = { text: 'string', float: 'number', boolean: 'boolean' };

const quoted = (value: unknown): string => JSON.stringify(value);

/** A doc comment, with the tag by which editors strike out what is deprecated. */
function comment(description: string | undefined, deprecation?: Deprecation): string {
  const text = [description, deprecation && `@deprecated It ${deprecationText(deprecation)}.`]
    .filter(Boolean)
    .join(' ');
  return text && `/** ${text.replaceAll('*/', '*\\/').replace(/\s+/g, ' ')} */ `;
}

function typeText({ name, data_type, is_nullable, constraints }: Field, { reader }: Manifest): string {
  const js = reader?.types[name] ?? 'unknown';
  const listed = constraints?.enum?.every((value) => typeof value === js) ? constraints.enum.map(quoted) : [];
  const element = ELEMENTS[kindOf(data_type.slice(0, -2))];
  const plain = js === 'list' ? `${element ? `(${element} | null)` : 'unknown'}[]` : js;
  return [...(listed.length ? listed : [plain]), ...(is_nullable ? ['null'] : [])].join(' | ');
}

function declarations(manifests: readonly Manifest[], first: string): string {
  const rows = manifests.map((manifest) => {
    const fields = manifest.contract.fields.map(
      (field) =>
        `    ${comment(field.description, deprecationOf(field))}${quoted(field.name)}: ${typeText(field, manifest)};`,
    );
    return `  ${comment(manifest.contract.description, deprecationOf(manifest.contract))}${quoted(manifest.name)}: {\n${fields.join('\n')}\n  };`;
  });
  const notice = comment(undefined, deprecationOf(manifests[0]?.contract ?? {}));
  return `${NOTICE}
import type { Asset } from './${READER_FOLDER}/index.mjs';

export interface Rows {
${rows.join('\n')}
}
${notice}export type Row = Rows[${first}];

export declare const assets: { readonly [Name in keyof Rows]: Asset<Rows[Name]> };
${notice}export declare const read: Asset<Row>['read'];
export declare const manifest: Asset<Row>['manifest'];
export declare const contract: Asset<Row>['contract'];
`;
}

function program(manifests: readonly Manifest[], first: string): string {
  const assets = manifests.map(
    ({ name }) => `  ${quoted(name)}: openAsset(new URL(${quoted(`./${name}/${MANIFEST_FILE}`)}, import.meta.url)),`,
  );
  return `${NOTICE}
import { openAsset } from './${READER_FOLDER}/index.mjs';

export const assets = {
${assets.join('\n')}
};
export const { read, manifest, contract } = assets[${first}];
`;
}

export const ENTRY_POINT = 'index.mjs';

const PYTHON_READER = 'reader.py';
const READER = join(DISTRIBUTION, 'dist/reader');

/** The files that belong to the package as a whole, in an order in which they can be replaced. */
export function packageFiles(): string[] {
  return [...readdirSync(READER).map((name) => `${READER_FOLDER}/${name}`), PYTHON_READER, 'index.d.mts', ENTRY_POINT];
}

/** Writes what a consumer imports: each manifest and contract, the row types and the readers. The first asset is the default one. */
export function writeEntryPoints(folder: string, manifests: readonly Manifest[]): void {
  const first = quoted(manifests[0]?.name);
  const write = (path: string, text: string): void => {
    writeFileSync(join(folder, path), text, { flush: true });
  };
  for (const manifest of manifests) {
    mkdirSync(join(folder, manifest.name), { recursive: true });
    write(join(manifest.name, MANIFEST_FILE), `${JSON.stringify(manifest)}\n`);
    write(join(manifest.name, CONTRACT_FILE), `${JSON.stringify(manifest.contract, null, 2)}\n`);
  }
  write('index.d.mts', declarations(manifests, first));
  write(ENTRY_POINT, program(manifests, first));
  write(PYTHON_READER, readFileSync(join(DISTRIBUTION, 'dist', PYTHON_READER), 'utf8'));
  mkdirSync(join(folder, READER_FOLDER), { recursive: true });
  for (const name of readdirSync(READER)) write(join(READER_FOLDER, name), readFileSync(join(READER, name), 'utf8'));
}
