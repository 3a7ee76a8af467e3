import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { namesOf } from '@cadastre/contract/columns';
import type { Field } from '@cadastre/contract/contract';
import { deprecationOf } from '@cadastre/contract/deprecation';
import { DATA_FOLDER, PUBLISHED_FOLDER } from '@cadastre/contract/package-layout';
import { majorOf } from '@cadastre/contract/semver';
import { groupBy } from '@cadastre/core/collections';
import { fold } from '@cadastre/core/text';
import { isWithin, shortPath, withSlashes } from '@cadastre/system/paths';
import type { Config } from '@cadastre/workspace/settings/schema';
import { CONFIG_FILE, type Workspace } from '@cadastre/workspace/workspace';
import { type Entry, type Origin, placeOf } from '../entry.ts';
import { nameTaken } from '../names.ts';
import { type FoundProduct, foundProducts, packageAt, packageFolderOf } from '../products/found.ts';
import { isInstalledPath, isListed, listedPackages } from '../products/listed.ts';
import type { NewSurveys } from '../state/new-surveys.ts';

type PackageOrigin = Extract<Origin, { kind: 'package' }>;

function originOf(workspace: Workspace, packageFolder: string, assetFolder: string): PackageOrigin {
  return {
    kind: 'package',
    source: workspace.relative(withSlashes(packageFolder)),
    path: shortPath(assetFolder, packageFolder),
    version: DATA_FOLDER,
  };
}

/** A personal column's limits could be guessed from a hash, so they are left out. */
function promiseOf({ data_type, is_nullable, null_expectation, unique, timezone, constraints, is_pii }: Field): string {
  const text = JSON.stringify([data_type, is_nullable, null_expectation, unique, timezone, is_pii || constraints]);
  return createHash('sha1').update(text).digest('hex').slice(0, 8);
}

/** `latest` is the highest version of the same product. */
async function entryOf(
  workspace: Workspace,
  found: FoundProduct,
  latest: FoundProduct,
  surveys: NewSurveys,
): Promise<Entry> {
  const { file, manifest, name, package: own } = found;
  const { contract, survey } = manifest;
  const isEarlier = name !== manifest.name;
  const major = own && majorOf(own.version);
  return {
    name,
    origin: {
      ...originOf(workspace, packageFolderOf(file), dirname(file)),
      version: manifest.location,
      store: manifest.store,
    },
    owner: contract.owner,
    description: contract.description,
    // Two versions are no parts or copies of the same rows.
    subject: isEarlier ? `${manifest.subject}_v${major}` : manifest.subject,
    package: own,
    product: isEarlier ? manifest.name : undefined,
    publishedAs: manifest.package?.version === own?.version ? undefined : manifest.package?.version,
    deprecated:
      latest.manifest.contract.deprecatedVersions?.[String(major)] ??
      deprecationOf(contract) ??
      deprecationOf(latest.manifest.contract),
    inputs: contract.lineage.upstream,
    columnLineage: manifest.columnLineage,
    fingerprint: manifest.fingerprint,
    madeFrom: manifest.inputs,
    declared: contract.fields.map((field) => {
      const { name: column, data_type: type, description } = field;
      return { name: column, type, description, deprecated: deprecationOf(field), promise: promiseOf(field) };
    }),
    personal: namesOf(contract.fields.filter(({ is_pii }) => is_pii)),
    listed: manifest.listed,
    questions: manifest.questions,
    ...(await surveys.add(survey)),
  };
}

const NOTHING = {
  format: 'parquet',
  partitionKey: [],
  columns: [],
  rows: 0,
  bytes: 0,
  schemas: [],
  files: [],
  rejected: [],
  findings: [],
} as const;

/**
 * One entry for each manifest in the workspace's packages. A package that is missing or cannot be used is its owner's
 * trouble alone: it keeps its last entry, or gets an empty one, marked with the fault.
 */
export async function publishedEntries(
  workspace: Workspace,
  config: Config,
  before: readonly Entry[],
  surveys: NewSurveys,
): Promise<Entry[]> {
  const known = new Map(
    before.flatMap((entry) => (entry.origin.kind === 'package' ? [[placeOf(entry.origin), entry] as const] : [])),
  );
  const faulty = async (
    fresh: Pick<Entry, 'name' | 'origin' | 'owner' | 'package'>,
    packageFault: Entry['packageFault'],
    error: string,
  ): Promise<Entry> => {
    const old = known.get(placeOf(fresh.origin));
    const entry =
      old && !old.refused
        ? { ...old, name: fresh.name }
        : { ...fresh, ...(await surveys.add(NOTHING)), refused: true as const };
    return { ...entry, digest: undefined, packageFault, error: error.replace(/\.$/, '') };
  };

  const found = foundProducts(workspace, config);
  const usable = groupBy(
    found.filter((one) => 'manifest' in one),
    ({ name }) => name,
  );
  const entries: Entry[] = [];
  for (const one of found) {
    const origin = originOf(workspace, packageFolderOf(one.file), dirname(one.file));
    const latest =
      'manifest' in one && usable.get(one.manifest.name)?.find((other) => other.package?.name === one.package?.name);
    entries.push(
      await ('manifest' in one
        ? entryOf(workspace, one, latest || one, surveys)
        : faulty({ name: one.name, owner: one.owner, package: one.package, origin }, 'refused', one.reason)),
    );
  }

  const absence = (folder: string): string =>
    existsSync(folder)
      ? `${shortPath(folder)} has no ${PUBLISHED_FOLDER} folder with a manifest. Publish it or install another version, or take it out of "packages" in ${CONFIG_FILE}`
      : `${shortPath(folder).replace(/^.*node_modules\//, '')} is neither a folder nor installed. Run "npm install", or take it out of "packages" in ${CONFIG_FILE}`;
  const { files, lacking } = listedPackages(workspace, config);
  const sources = new Set(files.map((file) => workspace.relative(withSlashes(packageFolderOf(file)))));
  const ignored = new Set(config.ignore.map(fold));
  for (const old of known.values()) {
    const folder = workspace.absolute(old.origin.source);
    const isExpected =
      existsSync(join(folder, 'package.json')) ||
      lacking.some((one) => isWithin(folder, withSlashes(one.folder).replace(/[^/]*\*.*/, '')));
    if (old.refused || ignored.has(fold(old.name)) || sources.has(old.origin.source) || !isExpected) continue;
    if (isListed(workspace, config, old.origin.source)) entries.push(await faulty(old, 'absent', absence(folder)));
  }
  for (const { name, folder } of lacking) {
    const origin = originOf(workspace, folder, join(folder, PUBLISHED_FOLDER));
    if (ignored.has(fold(name)) || entries.some((entry) => entry.origin.source === origin.source)) continue;
    const { author, package: own } = packageAt(folder);
    entries.push(await faulty({ name, origin, owner: author, package: own }, 'absent', absence(folder)));
  }

  // A name stays with the asset that had it, and otherwise goes to the workspace's own.
  const isInstalled = ({ origin }: Entry): boolean => isInstalledPath(workspace, workspace.absolute(origin.source));
  const claimOf = (entry: Entry): number =>
    4 * Number(entry.packageFault !== 'absent') +
    2 * Number(known.get(placeOf(entry.origin))?.name === entry.name) +
    Number(!isInstalled(entry));
  const named = new Map(
    before.flatMap((entry) => (entry.origin.kind === 'lake' ? [[fold(entry.name), entry] as const] : [])),
  );
  const settled: Entry[] = [];
  for (const entry of entries.sort((a, b) => claimOf(b) - claimOf(a))) {
    const other = named.get(fold(entry.name));
    if (!other || (other.origin.kind === 'lake' && !isInstalled(entry))) {
      named.set(fold(entry.name), entry);
      settled.push(entry);
    } else if (entry.packageFault !== 'absent') {
      const clash = nameTaken(entry.name, other.origin, entry.origin);
      if (!isInstalled(entry) && !isInstalled(other)) throw clash;
      const { origin, owner, package: own } = entry;
      const fresh = {
        name: `${own?.name ?? origin.source}/${entry.name}`,
        origin,
        owner,
        package: own,
        ...(await surveys.add(NOTHING)),
      };
      settled.push({
        ...fresh,
        refused: true,
        packageFault: 'refused',
        error: clash.message.replace(/\. Give one.*/, '. One of their owners has to rename theirs'),
      });
    }
  }
  return settled;
}
