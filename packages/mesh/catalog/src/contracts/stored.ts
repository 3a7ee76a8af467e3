import type { Contract } from '@cadastre/contract/contract';
import { parseManifest } from '@cadastre/contract/manifest';
import { MANIFEST_FILE } from '@cadastre/contract/package-layout';
import { readIfPresent } from '@cadastre/system/files';
import { joinPath, shortPath } from '@cadastre/system/paths';
import { readConfig } from '@cadastre/workspace/config';
import type { Workspace } from '@cadastre/workspace/workspace';
import { type Entry, placeOf } from '../entry.ts';
import { entriesNamed } from '../names.ts';
import type { CatalogState } from '../state/store.ts';
import { readEntityFiles } from './entity-files.ts';

/** Each asset's contract from this machine's files, or else as it was stored, for servers that have no such files. */
export async function contractsOf(
  workspace: Workspace,
  { entries, contracts }: CatalogState,
): Promise<[string, Contract][]> {
  const { declarations } = await readEntityFiles(workspace, readConfig(workspace).entities);
  const written = new Map<Entry, Contract>();
  for (const { contract } of declarations) {
    const table = contract?.sources?.lakehouse?.table;
    const [entry, other] = table === undefined ? [] : entriesNamed(workspace, entries, table);
    if (contract && entry && !other) written.set(entry, contract);
  }
  const stored = new Map(contracts);
  const contractOf = (entry: Entry): Contract | undefined => {
    if (entry.origin.kind === 'lake') return entry.entity && stored.get(entry.name);
    const file = joinPath(workspace.absolute(placeOf(entry.origin)), MANIFEST_FILE);
    const text = readIfPresent(file);
    return text === undefined ? stored.get(entry.name) : parseManifest(text, shortPath(file)).contract;
  };
  return entries.flatMap((entry): [string, Contract][] => {
    const contract = written.get(entry) ?? contractOf(entry);
    return contract ? [[entry.name, contract]] : [];
  });
}
