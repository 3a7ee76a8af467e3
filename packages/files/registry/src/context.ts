import { PrivacyPolicy } from '@cadastre/catalog/privacy/policy';
import { refuseReadOnly } from '@cadastre/system/read-only';
import { Access, type Caller, OPERATOR } from './access.ts';
import { schemas, validated } from './checks/inputs.ts';
import type { QueryOptions } from './inputs.ts';
import { PublicBounds } from './mesh/public-bounds.ts';
import { PreparedQuery } from './query/prepared.ts';
import type { SiteFilters } from './query/site-filters.ts';
import type { Change, View } from './store/change.ts';
import type { Definitions } from './store/definitions.ts';
import type { CheckedDeclaration } from './store/intake.ts';
import type { Store, StoreReadOptions } from './store/store.ts';

/** What one registry's callers share. */
export interface RegistryParts {
  readonly store: Store;
  /** Why the workspace's own store cannot be written, if `store` is only a copy of it. */
  readonly readOnly?: string;
  readonly filters: SiteFilters;
  /** For HTTP digest, if the server offers it. */
  readonly realm?: string;
  /** Brings the catalog's datasets up to date, and gives the policy that they follow. */
  syncMesh(): Promise<PrivacyPolicy>;
}

/** The registry as one caller uses it. */
export class Context {
  constructor(
    readonly parts: RegistryParts,
    private readonly caller: Caller,
    private readonly isPublic = false,
  ) {}

  /** What the caller is not given of the stored records, if anything. */
  async publicBounds(): Promise<PublicBounds | undefined> {
    if (!this.isPublic) return undefined;
    return new PublicBounds(PrivacyPolicy.of((await this.parts.syncMesh()).contracts, 'public'));
  }

  async definitions(): Promise<Definitions> {
    await this.parts.syncMesh();
    return this.parts.store.definitions();
  }

  async access(): Promise<Access> {
    return new Access(this.caller, await this.definitions());
  }

  async read<T>(action: (view: View) => Promise<T>, options?: StoreReadOptions): Promise<T> {
    await this.parts.syncMesh();
    return this.parts.store.read(action, options);
  }

  /** Rights are judged inside the transaction, so they cannot change under it. */
  async write<T>(action: (change: Change, access: Access) => Promise<T>, signal?: AbortSignal): Promise<T> {
    const user = await this.writer();
    return this.parts.store.write(
      user,
      (change) => action(change, new Access(this.caller, change.definitions)),
      signal,
    );
  }

  async declare(
    count: number,
    check: (view: View, access: Access) => Promise<CheckedDeclaration | undefined>,
  ): Promise<void> {
    const user = await this.writer();
    await this.parts.store.declare(user, count, (view) => check(view, new Access(this.caller, view.definitions)));
  }

  /** For the end of a write that may have added many rows. */
  readonly thenOptimize = <T>(result: T): T => {
    this.parts.store.optimizeIfDue();
    return result;
  };

  /** `view` is the transaction that the query is part of. */
  async prepare(mql: string, options: QueryOptions, view?: View): Promise<PreparedQuery> {
    validated(schemas.queryOptions, options, 'options');
    const { store, filters } = this.parts;
    return PreparedQuery.of(
      view ? store.within(view) : store,
      filters,
      validated(schemas.mql, mql, 'query'),
      options,
      await this.publicBounds(),
    );
  }

  /** The name to write under, once the caller may join the queue of writers. */
  private async writer(): Promise<string | null> {
    const { caller, parts } = this;
    refuseReadOnly(parts.readOnly);
    // Someone who has not signed in does not get to wait in it.
    if (caller === null) await this.access();
    await parts.syncMesh();
    return caller === OPERATOR ? null : caller;
  }
}
