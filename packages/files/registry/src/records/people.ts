import { few } from '@cadastre/core/text';
import type { Access } from '../access.ts';
import type { Credentials, Identities, Roles, Users } from '../api.ts';
import { defined, schemas, validated } from '../checks/inputs.ts';
import type { Context } from '../context.ts';
import { didYouMean, RegistryError } from '../errors.ts';
import type { Role, User } from '../model.ts';
import { pageFrom } from '../pages.ts';
import type { Change } from '../store/change.ts';
import { type Account, type Definitions, type Kinds, rolesOf } from '../store/definitions.ts';
import type { Store } from '../store/store.ts';
import { credentialsFor, isPassword } from './passwords.ts';
import { invalidateTokens } from './shared-values.ts';

const NEW_ACCOUNT = { full_name: null, email: null, admin: false, auid: null, dns: [], credentials: {} };
const OWN_FIELDS = ['password', 'full_name', 'email'];

function userOf(definitions: Definitions, { credentials, ...account }: Account): User {
  return { ...account, roles: rolesOf(definitions, account.name) };
}

function userNamed(definitions: Definitions, name: string): User | undefined {
  const account = definitions.user.get(name);
  return account && userOf(definitions, account);
}

/** Users and roles are shown only to those who have signed in. */
async function people(context: Context): Promise<Definitions> {
  await context.access();
  return context.definitions();
}

function existing<K extends 'user' | 'role'>({ definitions }: Change, kind: K, name: string): Kinds[K] {
  const found = definitions[kind].get(name) as Kinds[K] | undefined;
  if (found) return found;
  throw new RegistryError(
    'not_found',
    `There is no ${kind} ${name}.${didYouMean(String(name), [...definitions[kind].keys()])}`,
  );
}

/** Whoever took the name next would own what it owned. */
function refuseIfOwner({ definitions }: Change, kind: 'user' | 'role', name: string): void {
  const owned = (['namespace', 'category'] as const).flatMap((what) =>
    [...definitions[what]].flatMap(([key, record]) => (record[`owner_${kind}`] === name ? `the ${what} ${key}` : [])),
  );
  if (owned.length)
    throw new RegistryError('conflict', `The ${kind} ${name} owns ${few(owned)}. Give each another owner first.`);
}

async function saveUser(change: Change, action: string, account: Account, fields: object): Promise<User> {
  const { name, auid } = account;
  const other = [...change.definitions.user.values()].find(
    (one) => auid !== null && one.auid === auid && one.name !== name,
  );
  if (other) throw new RegistryError('exists', `The auid ${auid} is ${other.name}'s already.`);
  change.define('user', name, account);
  await change.audit(`users.${action}`, name, { fields: Object.keys(fields), admin: account.admin });
  return userOf(change.definitions, account);
}

export function usersOf(context: Context): Users {
  /** Before the transaction, since it takes a while, but only for a caller who may. */
  async function hashed(
    name: string,
    password: string | null | undefined,
    allow: (access: Access) => void,
  ): Promise<{ credentials?: Credentials }> {
    allow(await context.access());
    if (password === undefined) return {};
    return { credentials: password === null ? {} : await credentialsFor(name, password, context.parts.realm) };
  }
  return {
    async list(options = {}) {
      const definitions = await people(context);
      const { items, next } = pageFrom([...definitions.user.values()], options, ({ name }) => name);
      return { items: items.map((account) => userOf(definitions, account)), next };
    },

    get: async (name) => userNamed(await people(context), name),

    async create(input) {
      const { name, ...fields } = validated(schemas.user, input, 'user');
      const { password, ...rest } = defined(fields);
      const allow = (access: Access): void => access.admin('add a user');
      const secret = await hashed(name, password, allow);
      return context.write((change, access) => {
        allow(access);
        if (change.definitions.user.has(name)) throw new RegistryError('exists', `The user ${name} exists already.`);
        return saveUser(change, 'create', { name, ...NEW_ACCOUNT, ...rest, ...secret }, defined(fields));
      });
    },

    async update(name, input) {
      const edit = defined(validated(schemas.userChange, input, 'change'));
      const { password, ...rest } = edit;
      const allow = (access: Access): void => {
        if (access.user !== name) access.admin('change another user');
        if (Object.keys(edit).some((field) => !OWN_FIELDS.includes(field)))
          access.admin("change a user's rights or identities");
      };
      const secret = await hashed(name, password, allow);
      return context.write((change, access) => {
        allow(access);
        return saveUser(change, 'update', { ...existing(change, 'user', name), ...rest, ...secret }, edit);
      });
    },

    remove: (name) =>
      context.write(async (change, access) => {
        access.admin('remove a user');
        refuseIfOwner(change, 'user', existing(change, 'user', name).name);
        for (const role of rolesOf(change.definitions, name).map((one) => existing(change, 'role', one))) {
          change.define('role', role.name, { ...role, members: role.members.filter((member) => member !== name) });
        }
        change.define('user', name);
        await invalidateTokens(change.transaction, name);
        await change.audit('users.remove', name);
      }),
  };
}

export function rolesApiOf(context: Context): Roles {
  async function save(
    change: Change,
    action: string,
    role: Role,
    add: string[] = [],
    remove: string[] = [],
  ): Promise<Role> {
    for (const name of add) existing(change, 'user', name);
    for (const name of remove) if (!role.members.includes(name)) existing(change, 'user', name);
    const saved = {
      ...role,
      members: [...new Set([...role.members, ...add])].filter((name) => !remove.includes(name)).sort(),
    };
    change.define('role', role.name, saved);
    await change.audit(`roles.${action}`, role.name, { add, remove });
    return saved;
  }
  return {
    list: async (options = {}) => pageFrom([...(await people(context)).role.values()], options, ({ name }) => name),

    get: async (name) => (await people(context)).role.get(name),

    create: (input) =>
      context.write((change, access) => {
        access.admin('add a role');
        const { name, description = null, members } = validated(schemas.role, input, 'role');
        if (change.definitions.role.has(name)) throw new RegistryError('exists', `The role ${name} exists already.`);
        return save(change, 'create', { name, description, members: [] }, members);
      }),

    update: (name, input) =>
      context.write((change, access) => {
        access.admin('change a role');
        const { add, remove, ...edit } = defined(validated(schemas.roleChange, input, 'change'));
        return save(change, 'update', { ...existing(change, 'role', name), ...edit }, add, remove);
      }),

    remove: (name) =>
      context.write(async (change, access) => {
        access.admin('remove a role');
        refuseIfOwner(change, 'role', existing(change, 'role', name).name);
        change.define('role', name);
        await change.audit('roles.remove', name);
      }),
  };
}

export function identitiesOf(store: Store): Identities {
  const credentials = async (name: string): Promise<Credentials | undefined> =>
    (await store.definitions()).user.get(name)?.credentials;
  return {
    credentials,
    checkPassword: async (name, password) => isPassword(name, password, await credentials(name)),
    user: async (name) => userNamed(await store.definitions(), name),
    async userWithAuid(auid) {
      const definitions = await store.definitions();
      const account = [...definitions.user.values()].find((one) => one.auid === auid);
      return account && userOf(definitions, account);
    },
  };
}
