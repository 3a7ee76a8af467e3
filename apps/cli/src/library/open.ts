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
  // Each operation is loaded on first use, so that no command waits for another's libraries.
  return {
    scan: async (...args) => (await import('@cadastre/operations/catalog/scan')).scan(context, ...args),
    build: async (...args) => (await import('@cadastre/operations/catalog/build')).build(context, ...args),
    forget: async (...args) => (await import('@cadastre/operations/catalog/scan')).forget(context, ...args),
    list: async (...args) => (await import('@cadastre/operations/catalog/list')).list(context, ...args),
    show: async (...args) => (await import('@cadastre/operations/catalog/show')).show(context, ...args),
    lineage: async (...args) => (await import('@cadastre/operations/catalog/lineage')).lineage(context, ...args),
    search: async (...args) => (await import('@cadastre/operations/catalog/list')).search(context, ...args),
    find: async (...args) => (await import('@cadastre/operations/catalog/find')).find(context, ...args),
    sql: async (...args) => (await import('@cadastre/operations/sql')).sql(context, ...args),
    streamSql: async (...args) => (await import('@cadastre/operations/sql')).streamSql(context, ...args),
    saveSql: async (...args) => (await import('@cadastre/operations/sql')).saveSql(context, ...args),
    explainSql: async (...args) => (await import('@cadastre/operations/sql')).explainSql(context, ...args),
    drift: async (...args) => (await import('@cadastre/operations/catalog/drift')).drift(context, ...args),
    refresh: async (...args) => (await import('@cadastre/operations/catalog/refresh')).refresh(context, ...args),
    async *watch(...args) {
      yield* (await import('@cadastre/operations/catalog/refresh')).watch(context, ...args);
    },
    engine: {
      sync: async (...args) => (await import('@cadastre/operations/catalog/derived')).syncEngine(context, ...args),
    },
    init: {
      product: async (...args) => (await import('@cadastre/operations/product/init')).initProduct(context, ...args),
      mesh: async (...args) => (await import('@cadastre/operations/product/init')).initMesh(context, ...args),
    },
    publish: async (...args) =>
      (await import('@cadastre/operations/product/publish')).publish(context, await library(), ...args),
    async publishAll(...args) {
      const { outlineApart } = await import('./outline.ts');
      return (await import('@cadastre/operations/product/publish')).publishAll(
        context,
        await library(),
        outlineApart,
        ...args,
      );
    },
    rollback: async (...args) => (await import('@cadastre/operations/product/versions')).rollback(context, ...args),
    gc: async (...args) => (await import('@cadastre/operations/product/versions')).gc(context, ...args),
    withdraw: async (...args) => (await import('@cadastre/operations/product/versions')).withdraw(context, ...args),
    locate: async (...args) => (await import('@cadastre/operations/product/locate')).locate(context, ...args),
    checkRelease: async (...args) =>
      (await import('@cadastre/operations/release/release')).checkRelease(context, ...args),
    release: async (...args) => (await import('@cadastre/operations/release/release')).release(context, ...args),
    entity: {
      draft: async (...args) => (await import('@cadastre/operations/quality/contracts')).draftEntity(context, ...args),
    },
    contract: {
      import: async (...args) =>
        (await import('@cadastre/operations/quality/contracts')).importContract(context, ...args),
      export: async (...args) =>
        (await import('@cadastre/operations/quality/contracts')).exportContract(context, ...args),
    },
    diff: async (...args) => (await import('@cadastre/operations/release/diff')).diff(context, ...args),
    verify: async (...args) => (await import('@cadastre/operations/release/verify')).verify(context, ...args),
    validate: async (...args) => (await import('@cadastre/operations/quality/contracts')).validate(context, ...args),
    check: async (...args) => (await import('@cadastre/operations/quality/check')).check(context, ...args),
    recordedChecks: async (...args) =>
      (await import('@cadastre/operations/quality/recorded-checks')).recordedChecks(context, ...args),
    acceptDrop: async (...args) => (await import('@cadastre/operations/quality/check')).acceptDrop(context, ...args),
    measure: async (...args) => (await import('@cadastre/operations/layout/measure')).measure(context, ...args),
    calibrate: async (...args) => (await import('@cadastre/operations/layout/advise')).calibrate(context, ...args),
    advise: async (...args) => (await import('@cadastre/operations/layout/advise')).advise(context, ...args),
    adviseAll: async (...args) => (await import('@cadastre/operations/layout/advise')).adviseAll(context, ...args),
    compact: async (...args) => (await import('@cadastre/operations/layout/compact')).compact(context, ...args),
    repartition: async (...args) =>
      (await import('@cadastre/operations/layout/repartition')).repartition(context, ...args),
    import: async (...args) => (await import('@cadastre/operations/registry/transfer')).importRecords(context, ...args),
    export: async (...args) => (await import('@cadastre/operations/registry/transfer')).exportRecords(context, ...args),
    streamExport: async (...args) =>
      (await import('@cadastre/operations/registry/transfer')).streamExport(context, ...args),
    login: async (...args) => (await import('@cadastre/operations/remote/sign-in')).login(context, ...args),
    logout: async (...args) => (await import('@cadastre/operations/remote/sign-in')).logout(context, ...args),
    backup: async (...args) => (await import('@cadastre/operations/backup/backup')).backup(context, ...args),
    streamBackup: async (...args) =>
      (await import('@cadastre/operations/backup/backup')).streamBackup(context, ...args),
    restore: async (...args) => (await import('@cadastre/operations/backup/restore')).restore(context, ...args),
    ...queryOperations(context),
    ...recordOperations(context),
    file: fileOperations(context),
    dataset: datasetOperations(context),
    serve: async (...args) => (await import('./serve.ts')).serve(context, ...args),
    mcp: async (...args) => (await import('./mcp.ts')).mcp(context, ...args),
    async site(...args) {
      const { builtApp } = await import('@cadastre/server/built-app');
      return (await import('@cadastre/operations/site')).site(context, builtApp, ...args);
    },
    close: () => context.close(),
  };
}
