import { statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { Catalog } from '@cadastre/catalog/catalog';
import { Contracts, problemsFailure } from '@cadastre/catalog/contracts/contracts';
import { readDeclarations, sourceAt } from '@cadastre/catalog/contracts/declarations';
import type { Diagnostic } from '@cadastre/catalog/contracts/entity-files';
import { looksLikeManifest, MAX_MANIFEST_BYTES } from '@cadastre/contract/dbt/manifest';
import { isStandard } from '@cadastre/contract/odcs/read';
import { type Written, writeOdcs } from '@cadastre/contract/odcs/write';
import { writeOdps } from '@cadastre/contract/odps';
import { InputError } from '@cadastre/core/errors';
import { byteSize } from '@cadastre/core/text';
import type { YamlSource } from '@cadastre/core/yaml';
import { readText } from '@cadastre/system/files';
import { saveFile } from '@cadastre/system/output-file';
import { shortPath } from '@cadastre/system/paths';
import type { Workspace } from '@cadastre/workspace/workspace';
import { entityFolder, entityText, fileNameOf, refuseToReplace } from './entity-text.ts';

/** Of a contract that no package releases. */
const FIRST_VERSION = '1.0.0';

export interface ImportOptions {
  /** In place of an ODCS document's team, and for dbt nodes that name no owner. */
  readonly owner?: string;
  /** By default, the workspace's entities folder. */
  readonly output?: string;
  /** Replace files that exist, with whatever people wrote in them. */
  readonly force?: boolean;
}

export interface ImportedEntity {
  readonly entity: string;
  readonly file: string;
  readonly review: readonly string[];
  /** From dbt: its node, what happened to its file, and the asset that it is tied to. */
  readonly node?: string;
  readonly change?: 'added' | 'updated' | 'unchanged';
  readonly table?: string | null;
}

export interface ImportReport {
  readonly entities: readonly ImportedEntity[];
  readonly notCarried: readonly Diagnostic[];
  /** From dbt: the entities whose nodes are gone. */
  readonly removed?: readonly Pick<ImportedEntity, 'entity' | 'file'>[];
  /** From dbt: where it and people changed the same thing. What people wrote was kept. */
  readonly conflicts?: readonly Diagnostic[];
  /** From dbt: the record of this import, which is to be committed. */
  readonly lockFile?: string;
  readonly warnings?: readonly string[];
}

/** Writes the entity files of an ODCS document or a dbt manifest, or none if one of them cannot be written. */
export async function importContract(
  workspace: Workspace,
  path: string,
  options: ImportOptions = {},
): Promise<ImportReport> {
  const file = resolve(path);
  const size = statSync(file, { throwIfNoEntry: false })?.size ?? 0;
  if (size > MAX_MANIFEST_BYTES)
    throw new InputError(
      `${shortPath(file)} is too large: it has ${byteSize(size)}, and the limit of a dbt manifest is ${byteSize(MAX_MANIFEST_BYTES)}. Is it the right file?`,
    );
  const text = readText(file);
  if (looksLikeManifest(text)) return (await import('./dbt/import.ts')).importManifest(workspace, file, text, options);
  return importStandard(workspace, file, sourceAt(file, text), options);
}

function importStandard(workspace: Workspace, path: string, source: YamlSource, options: ImportOptions): ImportReport {
  if (!isStandard(source)) {
    throw new InputError(
      `${source.file}: not an ODCS document, which has "apiVersion: v3.1.0" and "kind: DataContract", ` +
        'nor a dbt manifest, which has metadata.dbt_schema_version.',
    );
  }
  const { declarations, problems, notCarried } = readDeclarations(path, source);
  if (problems.length > 0) throw problemsFailure(problems);
  const folder = resolve(options.output ?? entityFolder(workspace));
  const taken = new Set<string>();
  const drafts = declarations.flatMap(({ contract, locate }) => {
    if (!contract) return [];
    const file = join(folder, fileNameOf(contract.entity));
    if (taken.has(file.toLowerCase()))
      throw problemsFailure([
        locate({ path: [], message: `Another table would be ${shortPath(file)} too. Rename one.` }),
      ]);
    taken.add(file.toLowerCase());
    if (!options.force) refuseToReplace(file);
    return { file, ...entityText({ ...contract, owner: options.owner ?? contract.owner }) };
  });
  for (const { file, text } of drafts) saveFile(file, text);
  return {
    entities: drafts.map(({ entity, file, review }) => ({ entity, file: shortPath(file), review })),
    notCarried,
  };
}

export interface ExportOptions {
  /** By default, `odcs`. */
  readonly format?: 'odcs' | 'odps';
  /** By default, that of the product's package. */
  readonly version?: string;
}

/** An entity's contract as ODCS 3.1.0, or its product as ODPS 1.0.0. */
export async function exportContract(catalog: Catalog, name: string, options: ExportOptions = {}): Promise<Written> {
  const contracts = await Contracts.require(catalog);
  const { contract, entry } = contracts.entity(name);
  const release = {
    version: options.version ?? entry?.package?.version ?? FIRST_VERSION,
    partitionKey: entry?.partitionKey,
  };
  if (options.format !== 'odps') return writeOdcs(contract, release);
  const versionOf = (input: string): string | undefined => {
    const { declaration, entry: theirs } = contracts.target(input) ?? {};
    return declaration && (theirs?.package?.version ?? FIRST_VERSION);
  };
  const upstream = contract.lineage.upstream.map(
    (input) => contracts.target(input)?.declaration?.outline.entity ?? input,
  );
  return writeOdps({ ...contract, lineage: { upstream } }, { ...release, versionOf });
}
