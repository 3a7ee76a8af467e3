import { InputError } from '@cadastre/core/errors';
import type { Json, Metadata, Scalar } from '@cadastre/core/json';

// Records have the field names of MetaCat's. Times are seconds since 1970 UTC. A DID is `namespace:name`.

export interface Named {
  readonly namespace: string;
  readonly name: string;
}

/** At most one is set. With neither, only admins may write. */
export interface Owned {
  readonly owner_user: string | null;
  readonly owner_role: string | null;
}

export interface Created {
  readonly creator: string | null;
  readonly created_timestamp: number;
}

export interface Updated {
  readonly updated_by: string | null;
  readonly updated_timestamp: number | null;
}

export interface Namespace extends Owned, Created {
  readonly name: string;
  readonly description: string | null;
}

export interface FileName extends Named {
  readonly fid: string;
}

export interface RegistryFile extends FileName, Created, Updated {
  readonly size: number | bigint;
  /** From the type, such as `adler32`, to lower-case hex. */
  readonly checksums: Readonly<Record<string, string>>;
  readonly retired: boolean;
  readonly retired_by: string | null;
  readonly retired_timestamp: number | null;
  /** This and the rest are there when they are asked for. */
  readonly metadata?: Metadata;
  readonly parents?: readonly FileName[];
  readonly children?: readonly FileName[];
  readonly datasets?: readonly Named[];
}

export const RULE_TYPES = [
  'int',
  'float',
  'text',
  'boolean',
  'int[]',
  'float[]',
  'text[]',
  'boolean[]',
  'dict',
  'list',
  'any',
] as const;

export type RuleType = (typeof RULE_TYPES)[number];

/** What a metadata value must be. */
export interface Rule {
  readonly type?: RuleType;
  readonly values?: readonly Json[];
  readonly min?: Scalar;
  readonly max?: Scalar;
  readonly pattern?: string;
  readonly required?: boolean;
  /** In a category: PostgreSQL keeps an index for ranges over this key. */
  readonly indexed?: boolean;
  readonly description?: string;
}

export type Rules = Readonly<Record<string, Rule>>;

export interface Dataset extends Named, Created, Updated {
  readonly description: string | null;
  /** Its files and subsets cannot change, and it cannot be removed. */
  readonly frozen: boolean;
  /** Its files and subsets cannot leave, and it cannot be removed. */
  readonly monotonic: boolean;
  readonly metadata: Metadata;
  readonly file_meta_requirements: Rules;
  /** Direct members, retired ones included. */
  readonly file_count: number;
  /** DIDs, when provenance is asked for. */
  readonly parents?: readonly string[];
  readonly children?: readonly string[];
}

export interface Category extends Owned, Created {
  /** Such as `core` or `dune.beam`. The root is `.`. */
  readonly path: string;
  readonly description: string | null;
  /** Names that it does not define are refused. */
  readonly restricted: boolean;
  readonly definitions: Rules;
}

export interface NamedQuery extends Named, Created {
  readonly source: string;
  readonly description: string | null;
  readonly metadata: Metadata;
  /** Each `$name` in the source, with its default or null. */
  readonly parameters: Readonly<Record<string, Scalar | null>>;
}

export interface User {
  readonly name: string;
  readonly full_name: string | null;
  readonly email: string | null;
  readonly admin: boolean;
  /** The subject by which a token issuer knows this user. */
  readonly auid: string | null;
  /** The subjects of this user's certificates. */
  readonly dns: readonly string[];
  readonly roles: readonly string[];
}

export interface Role {
  readonly name: string;
  readonly description: string | null;
  readonly members: readonly string[];
}

export interface AuditEntry {
  readonly id: number;
  readonly timestamp: number;
  /** Null for someone who works on the store itself, through the command or the library. */
  readonly user: string | null;
  /** Such as `files.declare`. */
  readonly action: string;
  readonly target: string;
  readonly details: Metadata;
}

export function namedOf(did: string): Named {
  const colon = did.indexOf(':');
  if (colon < 0) throw new InputError(`"${did}" has no namespace. Write namespace:${did}.`);
  return { namespace: did.slice(0, colon), name: did.slice(colon + 1) };
}

export function didOf({ namespace, name }: Named): string {
  return `${namespace}:${name}`;
}

/** The metadata key for a name that a category defines. */
export function keyIn({ path }: Category, name: string): string {
  return path === '.' ? name : `${path}.${name}`;
}
