import { type CadastreOptions, Context } from '@cadastre/operations/context';
import { datasetOperations, fileOperations } from '@cadastre/operations/registry/files';
import { queryOperations } from '@cadastre/operations/registry/queries';
import { recordOperations } from '@cadastre/operations/registry/records';
import type { Cadastre } from './methods.ts';

/** What a product's file gets when it imports `cadastre`. */
const library = async (): Promise<object> => ({ ...(await import('./parts.ts')), openCadastre });

/**
 * Opens Cadastre in a folder. Each method does what its command does when it is run there, so the workspace is the one
 * that the folder is in, and relative paths start at the folder. Close it when done.
 *
 * @example
 * const other = await openCadastre('.', { onWarning: console.warn });
 * try {
 *   console.log((await other.list()).length); // 1
 * } finally {
 *   await other.close();
 * }
 */
export async function openCadastre(folder = '.', options?: CadastreOptions): Promise<Cadastre> {
  const context = new Context(folder, options);
  // A mistake in the settings is refused here, whichever method follows.
  context.findWorkspace();
  /** A method that may run long, and so reports its progress under a title. */
  const long =
    <Args extends unknown[], Result>(title: string, method: (...args: Args) => Promise<Result>) =>
    (...args: Args): Promise<Result> =>
      context.track(title, () => method(...args));
  // Each operation is loaded on first use, so that no command waits for another's libraries.
  return {
    scan: long('Scanning', async (...args) =>
      (await import('@cadastre/operations/catalog/scan')).scan(context, ...args),
    ),
    build: long('Building the catalog', async (...args) =>
      (await import('@cadastre/operations/catalog/build')).build(context, ...args),
    ),
    forget: long('Updating the catalog', async (...args) =>
      (await import('@cadastre/operations/catalog/scan')).forget(context, ...args),
    ),
    list: async (...args) => (await import('@cadastre/operations/catalog/list')).list(context, ...args),
    show: async (...args) => (await import('@cadastre/operations/catalog/show')).show(context, ...args),
    lineage: async (...args) => (await import('@cadastre/operations/catalog/lineage')).lineage(context, ...args),
    search: async (...args) => (await import('@cadastre/operations/catalog/list')).search(context, ...args),
    find: long('Finding the asset', async (...args) =>
      (await import('@cadastre/operations/catalog/find')).find(context, ...args),
    ),
    sql: long('Running SQL', async (...args) => (await import('@cadastre/operations/sql')).sql(context, ...args)),
    streamSql: long('Running SQL', async (...args) =>
      (await import('@cadastre/operations/sql')).streamSql(context, ...args),
    ),
    saveSql: long('Running SQL', async (...args) =>
      (await import('@cadastre/operations/sql')).saveSql(context, ...args),
    ),
    explainSql: long('Planning the query', async (...args) =>
      (await import('@cadastre/operations/sql')).explainSql(context, ...args),
    ),
    drift: long('Comparing with storage', async (...args) =>
      (await import('@cadastre/operations/catalog/drift')).drift(context, ...args),
    ),
    refresh: long('Refreshing', async (...args) =>
      (await import('@cadastre/operations/catalog/refresh')).refresh(context, ...args),
    ),
    async *watch(...args) {
      yield* (await import('@cadastre/operations/catalog/refresh')).watch(context, ...args);
    },
    engine: {
      sync: long('Updating the tables on Trino', async (...args) =>
        (await import('@cadastre/operations/catalog/derived')).syncEngine(context, ...args),
      ),
    },
    init: {
      product: async (...args) => (await import('@cadastre/operations/product/init')).initProduct(context, ...args),
      mesh: async (...args) => (await import('@cadastre/operations/product/init')).initMesh(context, ...args),
    },
    publish: long('Publishing', async (...args) =>
      (await import('@cadastre/operations/product/publish')).publish(context, await library(), ...args),
    ),
    publishAll: long('Publishing', async (...args) => {
      const { outlineApart } = await import('./outline.ts');
      return (await import('@cadastre/operations/product/publish')).publishAll(
        context,
        await library(),
        outlineApart,
        ...args,
      );
    }),
    rollback: long('Rolling back', async (...args) =>
      (await import('@cadastre/operations/product/versions')).rollback(context, ...args),
    ),
    gc: long('Collecting garbage', async (...args) =>
      (await import('@cadastre/operations/product/versions')).gc(context, ...args),
    ),
    withdraw: long('Withdrawing', async (...args) =>
      (await import('@cadastre/operations/product/versions')).withdraw(context, ...args),
    ),
    locate: long('Searching', async (...args) =>
      (await import('@cadastre/operations/product/locate')).locate(context, ...args),
    ),
    checkRelease: async (...args) =>
      (await import('@cadastre/operations/release/release')).checkRelease(context, ...args),
    release: async (...args) => (await import('@cadastre/operations/release/release')).release(context, ...args),
    entity: {
      draft: long('Drafting the entity', async (...args) =>
        (await import('@cadastre/operations/quality/contracts')).draftEntity(context, ...args),
      ),
    },
    contract: {
      import: async (...args) =>
        (await import('@cadastre/operations/quality/contracts')).importContract(context, ...args),
      export: async (...args) =>
        (await import('@cadastre/operations/quality/contracts')).exportContract(context, ...args),
    },
    diff: long('Comparing the versions', async (...args) =>
      (await import('@cadastre/operations/release/diff')).diff(context, ...args),
    ),
    verify: long('Verifying', async (...args) =>
      (await import('@cadastre/operations/release/verify')).verify(context, ...args),
    ),
    validate: async (...args) => (await import('@cadastre/operations/quality/contracts')).validate(context, ...args),
    check: long('Checking', async (...args) =>
      (await import('@cadastre/operations/quality/check')).check(context, ...args),
    ),
    recordedChecks: async (...args) =>
      (await import('@cadastre/operations/quality/recorded-checks')).recordedChecks(context, ...args),
    acceptDrop: async (...args) => (await import('@cadastre/operations/quality/check')).acceptDrop(context, ...args),
    measure: long('Measuring', async (...args) =>
      (await import('@cadastre/operations/layout/measure')).measure(context, ...args),
    ),
    calibrate: long('Calibrating', async (...args) =>
      (await import('@cadastre/operations/layout/advise')).calibrate(context, ...args),
    ),
    advise: long('Comparing layouts', async (...args) =>
      (await import('@cadastre/operations/layout/advise')).advise(context, ...args),
    ),
    adviseAll: long('Comparing layouts', async (...args) =>
      (await import('@cadastre/operations/layout/advise')).adviseAll(context, ...args),
    ),
    compact: long('Compacting', async (...args) =>
      (await import('@cadastre/operations/layout/compact')).compact(context, ...args),
    ),
    repartition: long('Repartitioning', async (...args) =>
      (await import('@cadastre/operations/layout/repartition')).repartition(context, ...args),
    ),
    import: long('Importing', async (...args) =>
      (await import('@cadastre/operations/registry/transfer')).importRecords(context, ...args),
    ),
    export: long('Exporting', async (...args) =>
      (await import('@cadastre/operations/registry/transfer')).exportRecords(context, ...args),
    ),
    streamExport: long('Exporting', async (...args) =>
      (await import('@cadastre/operations/registry/transfer')).streamExport(context, ...args),
    ),
    login: async (...args) => (await import('@cadastre/operations/remote/sign-in')).login(context, ...args),
    logout: async (...args) => (await import('@cadastre/operations/remote/sign-in')).logout(context, ...args),
    backup: long('Backing up', async (...args) =>
      (await import('@cadastre/operations/backup/backup')).backup(context, ...args),
    ),
    streamBackup: long('Backing up', async (...args) =>
      (await import('@cadastre/operations/backup/backup')).streamBackup(context, ...args),
    ),
    restore: long('Restoring', async (...args) =>
      (await import('@cadastre/operations/backup/restore')).restore(context, ...args),
    ),
    ...queryOperations(context),
    ...recordOperations(context),
    file: fileOperations(context),
    dataset: datasetOperations(context),
    serve: async (...args) => (await import('./serve.ts')).serve(context, ...args),
    mcp: async (...args) => (await import('./mcp.ts')).mcp(context, ...args),
    site: long('Writing the site', async (...args) => {
      const { builtApp } = await import('@cadastre/server/built-app');
      return (await import('@cadastre/operations/site')).site(context, builtApp, ...args);
    }),
    close: () => context.close(),
  };
}
