import type { PrivacyPolicy } from '@cadastre/catalog/privacy/policy';
import type { Json } from '@cadastre/core/json';
import type {
  CategoryChange,
  DatasetChange,
  DeclareOptions,
  FileChange,
  FileDetail,
  FileSpec,
  NamespaceChange,
  NewCategory,
  NewDataset,
  NewFile,
  NewNamedQuery,
  NewNamespace,
  NewRole,
  NewUser,
  QueryOptions,
  RoleChange,
  Selection,
  UserChange,
} from './inputs.ts';
import type { AuditEntry, Category, Dataset, NamedQuery, Namespace, RegistryFile, Role, User } from './model.ts';
import type { Page, PageOptions } from './pages.ts';

// Every method checks its input, whatever its type says. A refusal is a `RegistryError`, a bad query an `MqlError`,
// and a store out of reach a `StorageError`. Each write is all or nothing. Lists are sorted by name.

export interface Namespaces {
  /** `owner_user` also finds those of the user's roles, unless `directly` is set. */
  list(
    options?: PageOptions & { owner_user?: string; owner_role?: string; directly?: boolean },
  ): Promise<Page<Namespace>>;
  get(name: string): Promise<Namespace | undefined>;
  counts(name: string): Promise<{ files: number; datasets: number; queries: number }>;
  create(namespace: NewNamespace): Promise<Namespace>;
  update(name: string, change: NamespaceChange): Promise<Namespace>;
  /** Only an empty one. */
  remove(name: string): Promise<void>;
}

export interface Files {
  /** Retired files are found too. */
  get(file: FileSpec, detail?: FileDetail): Promise<RegistryFile | undefined>;
  /** Those that exist, each once, in the order asked. */
  getMany(files: readonly FileSpec[], detail?: FileDetail): Promise<RegistryFile[]>;
  /** Declares files, all or none, and gives them with their metadata in the order given. */
  declare(files: readonly NewFile[], options?: DeclareOptions): Promise<RegistryFile[]>;
  /** Changes, renames, moves, links or retires a file, and gives it with its metadata and provenance. */
  update(file: FileSpec, change: FileChange): Promise<RegistryFile>;
  /** Changes the selected files, and gives their number. */
  updateMany(selection: Selection, change: Omit<FileChange, 'name' | 'parents' | 'children'>): Promise<number>;
  /** Removes files with their links and memberships, and gives their number. */
  remove(selection: Selection): Promise<number>;
}

export interface DatasetCounts {
  /** Without retired files. */
  readonly files: number;
  readonly parents: number;
  readonly children: number;
  readonly ancestors: number;
  readonly descendants: number;
}

/** A dataset is named by its DID. */
export interface Datasets {
  list(options?: PageOptions & { namespace?: string }): Promise<Page<Dataset>>;
  /** With its parents and children. */
  get(did: string): Promise<Dataset | undefined>;
  counts(did: string): Promise<DatasetCounts>;
  /** The files are added before the flags take hold. */
  create(dataset: NewDataset, files?: Selection): Promise<Dataset>;
  update(did: string, change: DatasetChange): Promise<Dataset>;
  /** Removes a dataset. Its files and subsets stay. */
  remove(did: string): Promise<void>;
  /** Adds files to a dataset, and gives the number of new members. */
  addFiles(did: string, files: Selection): Promise<number>;
  removeFiles(did: string, files: Selection): Promise<number>;
  /** The selection becomes its only files, and all else about it stays. Gives their number. */
  replaceFiles(did: string, files: Selection): Promise<number>;
  addSubset(did: string, subset: string): Promise<void>;
  removeSubset(did: string, subset: string): Promise<void>;
}

export interface Categories {
  list(options?: PageOptions): Promise<Page<Category>>;
  get(path: string): Promise<Category | undefined>;
  create(category: NewCategory): Promise<Category>;
  update(path: string, change: CategoryChange): Promise<Category>;
  remove(path: string): Promise<void>;
}

export interface NamedQueries {
  list(options?: PageOptions & { namespace?: string }): Promise<Page<NamedQuery>>;
  get(did: string): Promise<NamedQuery | undefined>;
  save(query: NewNamedQuery, options?: { replace?: boolean }): Promise<NamedQuery>;
  remove(did: string): Promise<void>;
}

/** Admins write these. Users may change their own password, full name and email. */
export interface Users {
  list(options?: PageOptions): Promise<Page<User>>;
  get(name: string): Promise<User | undefined>;
  create(user: NewUser): Promise<User>;
  update(name: string, change: UserChange): Promise<User>;
  remove(name: string): Promise<void>;
}

/** Admins write these. */
export interface Roles {
  list(options?: PageOptions): Promise<Page<Role>>;
  get(name: string): Promise<Role | undefined>;
  create(role: NewRole): Promise<Role>;
  update(name: string, change: RoleChange): Promise<Role>;
  remove(name: string): Promise<void>;
}

export interface KeyRange {
  /** The files that have the key. */
  readonly count: number;
  /** Of its numbers if it has any, and otherwise of its other values as text. Null if it has no value. */
  readonly min: Json;
  readonly max: Json;
}

/** The metadata keys of files. */
export interface Keys {
  /** `contains` ignores case. */
  list(options?: PageOptions & { prefix?: string; contains?: string }): Promise<Page<string>>;
  range(key: string, options?: { signal?: AbortSignal }): Promise<KeyRange>;
  /** Its distinct values, whole, sorted by their JSON text. */
  values(key: string, options?: PageOptions & { signal?: AbortSignal }): Promise<Page<Json>>;
}

export type QueryKind = 'files' | 'datasets' | 'queries';

export type QueryItem = RegistryFile | Dataset | NamedQuery;

/** It can be read once, as records or as text. A failure part of the way through is thrown. */
export interface QueryResult<T = QueryItem> extends AsyncIterable<T> {
  readonly kind: QueryKind;
  /** Unknown datasets and keys, with suggestions, and keys that are compared with a value of another type. */
  readonly warnings: readonly string[];
  /** Batches of records, each as one line of JSON. */
  lines(): AsyncIterable<readonly string[]>;
  /** Whole lines as UTF-8, each after the prefix and with its line break. This is the fastest way to pass them on. */
  bytes(prefix?: string): AsyncIterable<Uint8Array>;
}

export interface QueryPage extends Page<QueryItem> {
  readonly kind: QueryKind;
  readonly warnings: readonly string[];
  /** Only if `randomize` needed one. The cursor keeps it for the next page. */
  readonly seed?: number;
  /** With `metadata`: the keys that the query tests or sorts by. */
  readonly queriedKeys?: readonly string[];
}

export interface QueryKeys {
  readonly items: string[];
  readonly warnings: readonly string[];
}

export interface QuerySummary {
  readonly kind: QueryKind;
  readonly count: number;
  /** Bytes. Zero for datasets and named queries. */
  readonly total_size: number | bigint;
  readonly warnings: readonly string[];
}

export interface Explanation {
  /** The query as it was understood, as an indented tree. */
  readonly plan: string;
  readonly statements: readonly { readonly sql: string; readonly parameters: readonly Json[] }[];
  readonly warnings: readonly string[];
}

export interface ImportBatch {
  /** Names the input, so that an import of it can resume. */
  readonly source: string;
  /** How many of its records come before these. */
  readonly position: number;
  /** Records in the form that `export` writes. */
  readonly lines: readonly string[];
  /** No more follow, so all are stored now. */
  readonly last: boolean;
  /** Stands for the input's records up to the last of these. `progress` gives it back. */
  readonly digest?: string;
  /** The digest of the batch before, without which this one is refused. */
  readonly after?: string;
  /** Take the records as another catalog held them: with any names, and unchecked against rules. */
  readonly asIs?: boolean;
  /** For files that name none. */
  readonly namespace?: string;
}

export interface ImportOutcome {
  /** By kind of record, such as `file` or `dataset`. */
  readonly added: Readonly<Record<string, number>>;
  /** Records that were there already, and were left as they were. */
  readonly present: number;
  readonly warnings: readonly string[];
}

/** What the registry has kept of an unfinished import. */
export interface ImportProgress {
  /** How many records. */
  readonly position: number;
  /** Of each batch, in order. */
  readonly digests: readonly (string | null)[];
}

/** For admins. An import is stored whole or not at all, and a refusal counts its records from the start of the input. */
export interface Transfer {
  progress(source: string): Promise<ImportProgress>;
  /** Keeps a batch out of sight until the last arrives. */
  load(batch: ImportBatch): Promise<ImportOutcome>;
  /** Loads each batch while it reads the next. Only where this process has the store open. */
  loadAll?(batches: AsyncIterable<ImportBatch>): Promise<ImportOutcome>;
  /** All of one moment, as batches of JSON Lines. */
  export(options?: { signal?: AbortSignal }): AsyncIterable<readonly string[]>;
}

/** The registry that a restore is about to replace, while no write can reach it. */
export interface Replaced {
  readonly isEmpty: boolean;
  export(policy: PrivacyPolicy): AsyncIterable<readonly string[]>;
}

export interface ReplaceOptions {
  /** Names the backup in the audit log. */
  readonly name: string;
  readonly signal?: AbortSignal;
  /** Runs before the long work, which a failure saves. */
  beforeLoad(isEmpty: boolean): Promise<void>;
  /** Runs when all records are stored and counted, while clients still see the old ones. A failure keeps those. */
  beforeCommit(replaced: Replaced, stored: { records: number; warnings: readonly string[] }): Promise<void>;
  /** Runs before the new records are sorted and indexed. */
  afterCommit(): Promise<void>;
}

/** What the library gives its users: the registry, here or behind a server. */
export interface PublicRegistry {
  readonly namespaces: Namespaces;
  readonly files: Files;
  readonly datasets: Datasets;
  readonly categories: Categories;
  readonly queries: NamedQueries;
  readonly users: Users;
  readonly roles: Roles;
  readonly keys: Keys;
  query<T extends QueryItem = QueryItem>(mql: string, options?: QueryOptions): Promise<QueryResult<T>>;
  /** A query with no order of its own comes in a fixed one, so that pages neither repeat nor miss a file. */
  page(mql: string, options?: QueryOptions & PageOptions): Promise<QueryPage>;
  count(mql: string, options?: QueryOptions): Promise<QuerySummary>;
  /** The metadata keys in a query's result, sorted. */
  keysIn(mql: string, options?: QueryOptions): Promise<QueryKeys>;
  explain(mql: string, options?: QueryOptions): Promise<Explanation>;
  /** For admins. Newest first. */
  audit(options?: PageOptions & { user?: string }): Promise<Page<AuditEntry>>;
  close(): Promise<void>;
}

/** With the batches of an import or export, which only Cadastre's own commands send. */
export interface RegistryApi extends PublicRegistry {
  readonly transfer: Transfer;
}

/** Short-lived values that all servers of one store share. Each call is atomic. Times are seconds from now. */
export interface SharedValues {
  get(key: string): Promise<string | undefined>;
  /** Without a lifetime it stays. */
  put(key: string, value: string, lifetime?: number): Promise<void>;
  /** Stores the value unless there is one, and tells whether it did. */
  putIfAbsent(key: string, value: string, lifetime?: number): Promise<boolean>;
  /** Adds one to a counter, whose lifetime starts with its first use, and gives the count. */
  increment(key: string, lifetime: number): Promise<number>;
  /** Removes a value and gives it. */
  take(key: string): Promise<string | undefined>;
}

/** What a user signs in with. */
export interface Credentials {
  /** A salted scrypt hash. It changes whenever the password is set. */
  readonly password?: string;
  /** By realm, the MD5 of `user:realm:password`. */
  readonly digest?: Readonly<Record<string, string>>;
}

/** What a server needs to tell who is calling. None of it is checked against ownership. */
export interface Identities {
  /** Takes as long for an unknown user as for a wrong password. */
  checkPassword(name: string, password: string): Promise<boolean>;
  credentials(name: string): Promise<Credentials | undefined>;
  /** Cached until a user or role changes. */
  user(name: string): Promise<User | undefined>;
  userWithAuid(auid: string): Promise<User | undefined>;
}

export interface CallerOptions {
  /** Give the bounds only of columns that a contract describes as not personal. By default, for a user of null. */
  readonly isPublic?: boolean;
}

/** A registry whose store this process has open. Whoever opened it may do anything. */
export interface Registry extends RegistryApi {
  readonly store: 'duckdb' | 'postgres';
  readonly shared: SharedValues;
  readonly identities: Identities;
  /** Puts an export in place of all records but the audit log, in one transaction. */
  replace(batches: AsyncIterable<ImportBatch>, options: ReplaceOptions): Promise<void>;
  /** The registry with one user's rights, or with null those of someone who has not signed in. */
  as(user: string | null, options?: CallerOptions): RegistryApi;
  /** Throws a `StorageError` if the store does not answer. */
  ping(): Promise<void>;
}
