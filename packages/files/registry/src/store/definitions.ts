import { parseJson } from '@cadastre/core/json';
import type { Session } from '@cadastre/database/database';
import type { Credentials } from '../api.ts';
import type { Category, NamedQuery, Namespace, Role, User } from '../model.ts';
import { keyIn } from '../model.ts';

export type Account = Omit<User, 'roles'> & { readonly credentials: Credentials };

export type ColumnType = 'BIGINT' | 'DOUBLE' | 'TEXT' | 'BOOLEAN';

/** The column of a frequent key in the embedded store. */
export interface KeyColumn {
  readonly type: ColumnType;
  /** It holds the item of each list that has exactly one. */
  readonly isList: boolean;
  /** Among the keys' columns, from 0. */
  readonly place: number;
}

/** A metadata key that some file has, or had. */
export interface KeyRecord {
  readonly id: number;
  readonly isUsed: boolean;
  /** It has held a list or a dictionary. */
  readonly isNested: boolean;
  /** When the table was last sorted, it had few distinct text values. */
  readonly hasFewTexts?: boolean;
  readonly column?: KeyColumn;
  /** Some of its values may be outside its column. */
  readonly hasPairs?: boolean;
}

/** Which segments of an asset's file index its dataset was made from. It holds while the dataset has this digest. */
export interface MeshRecord {
  readonly digest: string;
  readonly segments: readonly string[];
}

export interface Kinds {
  user: Account;
  role: Role;
  namespace: Namespace;
  category: Category;
  query: NamedQuery;
  key: KeyRecord;
  mesh: MeshRecord;
}

export type Kind = keyof Kinds;

/** The records that are few and seldom change. Each process keeps them all in memory, until the version moves. */
export type Definitions = { readonly [K in Kind]: ReadonlyMap<string, Kinds[K]> } & { readonly version: number };

export async function loadDefinitions(session: Session): Promise<Definitions> {
  const rows = await session.rows<[Kind | 'version', string, string]>(
    "SELECT kind, name, record FROM definitions UNION ALL SELECT 'version', '', version::TEXT FROM state",
  );
  const found = {
    version: 0,
    user: new Map(),
    role: new Map(),
    namespace: new Map(),
    category: new Map(),
    query: new Map(),
    key: new Map(),
    mesh: new Map(),
  };
  for (const [kind, name, record] of rows) {
    if (kind === 'version') found.version = Number(record);
    else found[kind].set(name, parseJson(record));
  }
  return found;
}

export function usedKeys({ key }: Definitions): string[] {
  return [...key].flatMap(([name, { isUsed }]) => (isUsed ? name : []));
}

export function rolesOf({ role }: Definitions, user: string): string[] {
  return [...role.values()].flatMap(({ name, members }) => (members.includes(user) ? name : [])).sort();
}

export function indexedKeys({ category }: Definitions): string[] {
  return [...category.values()].flatMap((one) =>
    Object.entries(one.definitions).flatMap(([name, { indexed }]) => (indexed ? keyIn(one, name) : [])),
  );
}
