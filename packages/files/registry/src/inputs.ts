import type { Metadata, Scalar } from '@cadastre/core/json';
import type { Named, Owned, Rules } from './model.ts';

/** A file, by id or by name. Text is a DID if it holds a colon, and otherwise an id. */
export type FileSpec = string | { readonly fid: string } | { readonly did: string } | Named;

/** Without an owner, the caller owns it. */
export interface NewNamespace extends Partial<Owned> {
  readonly name: string;
  readonly description?: string | null;
}

export type NamespaceChange = Omit<NewNamespace, 'name'>;

export interface NewFile {
  /** With `name`; or give `did`. */
  readonly namespace?: string;
  readonly name?: string | null;
  readonly did?: string;
  /** In place of a name: a template with `$fid`, `$clock`, `$clock3`, `$clock6`, `$clock9`, `$uuid`, `$uuid8`, `$uuid16`. */
  readonly auto_name?: string | null;
  readonly fid?: string | null;
  readonly size: number | bigint;
  readonly checksums?: Readonly<Record<string, string>> | null;
  readonly metadata?: Metadata | null;
  /** They may be in the same batch. */
  readonly parents?: readonly FileSpec[] | null;
  /** This and the time are taken only from an admin. */
  readonly creator?: string | null;
  readonly created_timestamp?: number | null;
}

export interface DeclareOptions {
  /** A DID. The files join this dataset. */
  readonly dataset?: string;
  /** For files and parents that name none. */
  readonly namespace?: string;
  /** Checks everything and stores nothing. */
  readonly dryRun?: boolean;
}

export interface MetadataChange {
  readonly metadata?: Metadata;
  /** Metadata keys to remove. */
  readonly unset?: readonly string[];
  /** What is given replaces what is there. Otherwise keys and links are added to it. */
  readonly replace?: boolean;
}

export interface FileChange extends MetadataChange {
  readonly namespace?: string;
  readonly name?: string;
  readonly size?: number | bigint;
  readonly checksums?: Readonly<Record<string, string>>;
  readonly parents?: readonly FileSpec[];
  readonly children?: readonly FileSpec[];
  readonly retired?: boolean;
}

export interface FileDetail {
  readonly metadata?: boolean;
  /** Parents and children. */
  readonly provenance?: boolean;
  readonly datasets?: boolean;
}

export interface QueryOptions extends FileDetail {
  /** For names that have none. */
  readonly namespace?: string;
  readonly includeRetired?: boolean;
  /** Values for each `$name`. */
  readonly parameters?: Readonly<Record<string, Scalar>>;
  /** For `randomize` where the query gives it no seed. With the same one, it gives the same files again. */
  readonly seed?: number;
  /** Stops the query. */
  readonly signal?: AbortSignal;
}

/** Files by list or by query. A listed file that does not exist is an error, unless `skipUnknown` is set. */
export type Selection =
  | { readonly files: readonly FileSpec[]; readonly namespace?: string; readonly skipUnknown?: boolean }
  | ({ readonly query: string } & Pick<
      QueryOptions,
      'namespace' | 'includeRetired' | 'parameters' | 'seed' | 'signal'
    >);

export interface DatasetChange extends MetadataChange {
  readonly description?: string | null;
  readonly frozen?: boolean;
  readonly monotonic?: boolean;
  readonly file_meta_requirements?: Rules;
}

export type NewDataset = Named & Omit<DatasetChange, 'unset' | 'replace'>;

export interface NewCategory extends Partial<Owned> {
  readonly path: string;
  readonly description?: string | null;
  readonly restricted?: boolean;
  readonly definitions?: Rules;
}

/** `definitions` replaces them all. */
export type CategoryChange = Omit<NewCategory, 'path'>;

export interface NewNamedQuery extends Named {
  readonly source: string;
  readonly description?: string | null;
  readonly metadata?: Metadata;
  /** Each `$name` in the source, with its default or null. */
  readonly parameters?: Readonly<Record<string, Scalar | null>>;
}

export interface UserChange {
  readonly full_name?: string | null;
  readonly email?: string | null;
  readonly admin?: boolean;
  readonly auid?: string | null;
  readonly dns?: readonly string[];
  /** Null removes it. */
  readonly password?: string | null;
}

export interface NewUser extends UserChange {
  readonly name: string;
}

export interface NewRole {
  readonly name: string;
  readonly description?: string | null;
  readonly members?: readonly string[];
}

export interface RoleChange {
  readonly description?: string | null;
  /** Users to add and to remove. */
  readonly add?: readonly string[];
  readonly remove?: readonly string[];
}
