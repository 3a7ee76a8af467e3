import type { Namespaces, RegistryApi } from '@cadastre/registry/api';
import type * as inputs from '@cadastre/registry/inputs';
import type { Category, Named, NamedQuery, Namespace, Role, User } from '@cadastre/registry/model';
import { namedOf } from '@cadastre/registry/model';
import type { Page, PageOptions } from '@cadastre/registry/pages';
import type { Context } from '../context.ts';
import { existing, listAll, withRegistry } from './access.ts';

interface Records<T, Change, Shown = T> {
  list(): Promise<T[]>;
  show(name: string): Promise<Shown>;
  update(name: string, change: Change): Promise<T>;
  remove(name: string): Promise<void>;
}

interface Collection<T, Change> extends Pick<Records<T, Change>, 'update' | 'remove'> {
  list(page: PageOptions): Promise<Page<T>>;
  get(name: string): Promise<T | undefined>;
}

/** What namespaces, categories, users and roles have in common. `noun` is also the name of their command. */
function recordsOf<T, Change>(
  context: Context,
  noun: string,
  of: (registry: RegistryApi) => Collection<T, Change>,
): Records<T, Change> {
  return {
    list: () => listAll(context, (registry, page) => of(registry).list(page)),
    show: (name) =>
      withRegistry(context, async (registry) =>
        existing(await of(registry).get(name), `${noun} ${name}`, `${noun} list`),
      ),
    update: (name, change) => withRegistry(context, (registry) => of(registry).update(name, change)),
    remove: (name) => withRegistry(context, (registry) => of(registry).remove(name)),
  };
}

type CountedNamespace = Namespace & Awaited<ReturnType<Namespaces['counts']>>;

export interface RecordOperations {
  readonly namespace: Records<Namespace, inputs.NamespaceChange, CountedNamespace> & {
    create(name: string, fields?: Omit<inputs.NewNamespace, 'name'>): Promise<Namespace>;
  };
  readonly category: Records<Category, inputs.CategoryChange> & {
    create(path: string, fields?: Omit<inputs.NewCategory, 'path'>): Promise<Category>;
  };
  readonly user: Records<User, inputs.UserChange> & {
    add(name: string, fields?: Omit<inputs.NewUser, 'name'>): Promise<User>;
  };
  readonly role: Records<Role, inputs.RoleChange> & {
    add(name: string, fields?: Omit<inputs.NewRole, 'name'>): Promise<Role>;
  };
  /** A query is named as `namespace:name`. */
  readonly namedQuery: {
    list(namespace?: string): Promise<NamedQuery[]>;
    show(did: string): Promise<NamedQuery>;
    save(
      did: string,
      query: Omit<inputs.NewNamedQuery, keyof Named>,
      options?: { readonly replace?: boolean },
    ): Promise<NamedQuery>;
    remove(did: string): Promise<void>;
  };
}

export function recordOperations(context: Context): RecordOperations {
  const run = <T>(action: (registry: RegistryApi) => Promise<T>): Promise<T> => withRegistry(context, action);
  // A first record starts a workspace.
  const add: typeof run = (action) => withRegistry(context, action, { create: true });
  const namespace = recordsOf(context, 'namespace', ({ namespaces }) => namespaces);
  return {
    namespace: {
      ...namespace,
      show: async (name) => ({ ...(await namespace.show(name)), ...(await run((all) => all.namespaces.counts(name))) }),
      create: (name, fields) => add(({ namespaces }) => namespaces.create({ name, ...fields })),
    },
    category: {
      ...recordsOf(context, 'category', ({ categories }) => categories),
      create: (path, fields) => add(({ categories }) => categories.create({ path, ...fields })),
    },
    user: {
      ...recordsOf(context, 'user', ({ users }) => users),
      add: (name, fields) => add(({ users }) => users.create({ name, ...fields })),
    },
    role: {
      ...recordsOf(context, 'role', ({ roles }) => roles),
      add: (name, fields) => add(({ roles }) => roles.create({ name, ...fields })),
    },
    namedQuery: {
      list: (namespace) => listAll(context, ({ queries }, page) => queries.list({ ...page, namespace })),
      show: (did) =>
        run(async ({ queries }) => existing(await queries.get(did), `named query ${did}`, 'named-query list')),
      save: (did, query, options) => run(({ queries }) => queries.save({ ...namedOf(did), ...query }, options)),
      remove: (did) => run(({ queries }) => queries.remove(did)),
    },
  };
}
