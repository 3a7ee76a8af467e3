import { RegistryError } from '@cadastre/registry/errors';
import type { Selection } from '@cadastre/registry/inputs';
import { didOf, type RegistryFile } from '@cadastre/registry/model';
import { everyItem } from '@cadastre/registry/pages';
import { z } from 'zod';
import type { Call } from './call.ts';
import { Failure } from './failures.ts';
import { found } from './route.ts';
import { maybe, selection, specs, text } from './shapes.ts';

const MOST_ERRORS = 100;
const move = z.object({ namespace: z.string(), files: maybe(specs), query: text });

interface Moved {
  readonly files_moved: number;
  readonly errors: readonly string[];
  readonly nerrors: number;
}

/** The registry moves all or nothing. MetaCat moves the caller's own files and lists the others. */
async function moveOwnFiles({ registry, user }: Call, selected: Selection, namespace: string): Promise<Moved> {
  const namespaces = await everyItem((page) => registry.namespaces.list({ ...page, owner_user: user ?? '' }));
  const owned = new Set(namespaces.map(({ name }) => name));
  if (!owned.has(namespace)) throw new Failure(401, `Only an owner of ${namespace} may move files into it.`);
  const all =
    'query' in selected
      ? await registry.query<RegistryFile>(selected.query, { signal: selected.signal })
      : await registry.files.getMany(selected.files);
  const files: { fid: string }[] = [];
  const errors: string[] = [];
  let nerrors = 0;
  for await (const file of all) {
    if (owned.has(file.namespace)) files.push({ fid: file.fid });
    else if (nerrors++ < MOST_ERRORS) errors.push(`${didOf(file)}: only an owner of ${file.namespace} may move it.`);
  }
  return { files_moved: await registry.files.updateMany({ files, skipUnknown: true }, { namespace }), errors, nerrors };
}

export async function moveFiles(call: Call): Promise<Moved> {
  const { namespace, files, query } = call.json(move);
  found(await call.registry.namespaces.get(namespace), `Namespace ${namespace}`);
  const selected = selection(call, files, query);
  try {
    return { files_moved: await call.registry.files.updateMany(selected, { namespace }), errors: [], nerrors: 0 };
  } catch (error) {
    if (error instanceof RegistryError && error.reason === 'forbidden') return moveOwnFiles(call, selected, namespace);
    throw error;
  }
}
