import { count } from '@cadastre/core/text';
import { MESH } from '../access.ts';
import type { Namespaces } from '../api.ts';
import { defined, schemas, validated } from '../checks/inputs.ts';
import type { Context } from '../context.ts';
import { RegistryError } from '../errors.ts';
import type { Namespace } from '../model.ts';
import { pageFrom } from '../pages.ts';
import { now, type View } from '../store/change.ts';
import { type Definitions, rolesOf } from '../store/definitions.ts';

async function countsOf(view: View, { query }: Definitions, name: string): ReturnType<Namespaces['counts']> {
  const [[files, datasets] = [0, 0]] = await view.rows<[number, number]>((s) => {
    const own = `WHERE namespace = ${s.bind(name)}`;
    return `SELECT (SELECT count(*) FROM files ${own}), (SELECT count(*) FROM datasets ${own})`;
  });
  return { files, datasets, queries: [...query.values()].filter(({ namespace }) => namespace === name).length };
}

export function namespacesOf(context: Context): Namespaces {
  return {
    async list(options = {}) {
      const definitions = await context.definitions();
      const { owner_user: user, owner_role: role, directly } = options;
      const roles = user === undefined || directly ? [] : rolesOf(definitions, user);
      const isWanted = ({ owner_user, owner_role }: Namespace): boolean =>
        (user === undefined || owner_user === user || roles.includes(owner_role ?? '')) &&
        (role === undefined || owner_role === role);
      return pageFrom([...definitions.namespace.values()].filter(isWanted), options, ({ name }) => name);
    },

    get: async (name) => (await context.definitions()).namespace.get(name),

    async counts(name) {
      const definitions = await context.definitions();
      if (!definitions.namespace.has(name)) throw new RegistryError('not_found', `There is no namespace ${name}.`);
      return context.read((view) => countsOf(view, definitions, name), { scan: true });
    },

    create: (input) =>
      context.write(async (change, access) => {
        const { name, description = null, ...owner } = validated(schemas.namespace, input, 'namespace');
        if (name === MESH) access.inNamespace(name);
        if (change.definitions.namespace.has(name))
          throw new RegistryError('exists', `The namespace ${name} exists already.`);
        const namespace = {
          name,
          ...access.newOwner(owner),
          description,
          creator: access.user,
          created_timestamp: now(),
        };
        change.define('namespace', name, namespace);
        await change.audit('namespaces.create', name, { ...access.newOwner(owner) });
        return namespace;
      }),

    update: (name, input) =>
      context.write(async (change, access) => {
        const edit = defined(validated(schemas.namespaceChange, input, 'change'));
        access.inNamespace(name);
        const before = change.definitions.namespace.get(name) as Namespace;
        const namespace = { ...before, ...edit, ...access.newOwner(edit, before) };
        change.define('namespace', name, namespace);
        await change.audit('namespaces.update', name, edit);
        return namespace;
      }),

    remove: (name) =>
      context.write(async (change, access) => {
        access.inNamespace(name);
        const { files, datasets, queries } = await countsOf(change, change.definitions, name);
        if (files + datasets + queries > 0) {
          const held = `${count(files, 'file')}, ${count(datasets, 'dataset')} and ${count(queries, 'named query', 'named queries')}`;
          throw new RegistryError('conflict', `The namespace ${name} holds ${held}. Move or remove them first.`);
        }
        change.define('namespace', name);
        await change.audit('namespaces.remove', name);
      }),
  };
}
