import type { RegistryApi } from './api.ts';
import { RegistryError } from './errors.ts';
import type { NewNamedQuery, NewUser, QueryOptions, Selection } from './inputs.ts';
import { didOf, type Named, type NamedQuery, namedOf, type RegistryFile } from './model.ts';
import { everyItem } from './pages.ts';

// Use cases that are built on `RegistryApi`, so that they work on a local registry and a remote one alike.

const PLAIN_NAME = /^[\w./-]+$/;
const MOST_ERRORS = 100;

/** The MQL for a dataset's files. An imported name may hold any character, and must not be read as MQL or a pattern. */
export function filesQueryOf({ namespace, name }: Named): string {
  if (!PLAIN_NAME.test(namespace)) {
    throw new RegistryError('invalid', `MQL cannot name the namespace "${namespace}". Rename it.`);
  }
  if (PLAIN_NAME.test(name)) return `files from ${namespace}:${name}`;
  return `files from matching regexp ${namespace}:"^${name.replace(/[^\P{ASCII}\w]/gu, '\\$&')}$"`;
}

/**
 * Puts a query's files in a dataset, and gives their ids. The query runs once, since a second run could give other
 * files: it may be random, or read the dataset that it fills.
 */
export async function saveResult(
  registry: RegistryApi,
  mql: string,
  options: QueryOptions,
  { did, create }: { readonly did: string; readonly create: boolean },
): Promise<{ fid: string }[]> {
  const result = await registry.query<RegistryFile>(mql, options);
  if (result.kind !== 'files')
    throw new RegistryError('invalid', `This query gives ${result.kind}. Give one for files.`);
  const files: { fid: string }[] = [];
  for await (const { fid } of result) files.push({ fid });
  const selection = { files, skipUnknown: true };
  if (create) await registry.datasets.create(namedOf(did), selection);
  else await registry.datasets.addFiles(did, selection);
  return files;
}

export interface MoveOutcome {
  readonly moved: number;
  /** Files that are not the user's to move. */
  readonly skipped: number;
  /** The reasons for the first of those. */
  readonly errors: readonly string[];
}

/** Moves those of the files that the user may move to a namespace, where `files.updateMany` moves all or none. */
export async function moveOwnFiles(
  registry: RegistryApi,
  user: string,
  selection: Selection,
  namespace: string,
): Promise<MoveOutcome> {
  try {
    return { moved: await registry.files.updateMany(selection, { namespace }), skipped: 0, errors: [] };
  } catch (error) {
    if (!(error instanceof RegistryError && error.reason === 'forbidden')) throw error;
  }
  const namespaces = await everyItem((page) => registry.namespaces.list({ ...page, owner_user: user }));
  const owned = new Set(namespaces.map(({ name }) => name));
  if (!owned.has(namespace))
    throw new RegistryError('forbidden', `Only an owner of ${namespace} may move files into it.`);
  const selected =
    'query' in selection
      ? await registry.query<RegistryFile>(selection.query, selection)
      : await registry.files.getMany(selection.files);
  const files: { fid: string }[] = [];
  const errors: string[] = [];
  let skipped = 0;
  for await (const file of selected) {
    if (owned.has(file.namespace)) files.push({ fid: file.fid });
    else if (skipped++ < MOST_ERRORS) errors.push(`${didOf(file)}: only an owner of ${file.namespace} may move it.`);
  }
  return { moved: await registry.files.updateMany({ files, skipUnknown: true }, { namespace }), skipped, errors };
}

/** Saves a named query's source. One that is replaced keeps the defaults of the parameters that it still uses. */
export async function saveQuerySource(
  registry: RegistryApi,
  query: Pick<NewNamedQuery, 'namespace' | 'name' | 'source'>,
  replace: boolean,
): Promise<NamedQuery> {
  const old = replace ? await registry.queries.get(didOf(query)) : undefined;
  const used = new Set(query.source.match(/(?<=\$)\w+/g));
  const parameters = Object.fromEntries(Object.entries(old?.parameters ?? {}).filter(([name]) => used.has(name)));
  return registry.queries.save({ ...query, parameters }, { replace });
}

/** Adds a user, such as one whom a directory has just accepted. Tells whether the name was valid and free. */
export function tryCreateUser(registry: RegistryApi, user: NewUser): Promise<boolean> {
  return registry.users.create(user).then(
    () => true,
    (error) => (error instanceof RegistryError ? false : Promise.reject(error)),
  );
}
