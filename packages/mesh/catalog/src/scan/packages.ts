import { dirname } from 'node:path';
import { namesOf } from '@cadastre/contract/columns';
import type { Manifest } from '@cadastre/contract/manifest';
import { fold } from '@cadastre/core/text';
import { shortPath, withSlashes } from '@cadastre/system/paths';
import type { Config } from '@cadastre/workspace/settings/schema';
import type { Workspace } from '@cadastre/workspace/workspace';
import type { Entry } from '../entry.ts';
import { nameTaken } from '../names.ts';
import type { NewSurveys } from '../state/new-surveys.ts';
import { workspaceManifests } from './manifests.ts';

async function entryOf(workspace: Workspace, file: string, manifest: Manifest, surveys: NewSurveys): Promise<Entry> {
  const { contract, survey } = manifest;
  const packageFolder = dirname(dirname(dirname(file)));
  return {
    name: manifest.name,
    origin: {
      kind: 'package',
      source: workspace.relative(withSlashes(packageFolder)),
      path: shortPath(dirname(file), packageFolder),
      version: manifest.location,
      store: manifest.store,
    },
    owner: contract.owner,
    description: contract.description,
    subject: manifest.subject,
    package: manifest.package,
    inputs: contract.lineage.upstream,
    fingerprint: manifest.fingerprint,
    madeFrom: manifest.inputs,
    declared: contract.fields.map(({ name, data_type, description }) => ({ name, type: data_type, description })),
    personal: namesOf(contract.fields.filter(({ is_pii }) => is_pii)),
    listed: manifest.listed,
    questions: manifest.questions,
    ...(await surveys.add(survey)),
  };
}

/** One entry for each manifest in the workspace's packages. No package's code is run. */
export async function publishedEntries(workspace: Workspace, config: Config, surveys: NewSurveys): Promise<Entry[]> {
  const ignored = new Set(config.ignore.map(fold));
  const entries = new Map<string, Entry>();
  for (const { file, manifest } of workspaceManifests(workspace, config)) {
    if (ignored.has(fold(manifest.name))) continue;
    const entry = await entryOf(workspace, file, manifest, surveys);
    const other = entries.get(fold(entry.name));
    if (other) throw nameTaken(entry.name, other.origin, entry.origin);
    entries.set(fold(entry.name), entry);
  }
  return [...entries.values()];
}
