import { type Measurement, measure as measureIn } from '@cadastre/advisor/measure';
import type { MeasureOptions } from '@cadastre/operations/layout/measure';
import { Workspace } from '@cadastre/workspace/workspace';

export { find } from '@cadastre/catalog/find/find';
export { openCatalog } from '@cadastre/catalog/open';
export { connectRegistry } from '@cadastre/client/remote-registry';
export { InputError, StorageError } from '@cadastre/core/errors';
export { jsonText, parseJson } from '@cadastre/core/json';
export { MqlError } from '@cadastre/mql/error';
export { checkCatalog as check } from '@cadastre/operations/quality/check';
export { defineProduct } from '@cadastre/product/define';
export { RegistryError } from '@cadastre/registry/errors';
export { openRegistry } from '@cadastre/registry/open';
export type { FilterContext } from '@cadastre/registry/query/site-filters';
export { SqlSession } from '@cadastre/sql/session';
export { queryTrino } from '@cadastre/trino/session';
export { syncEngine } from '@cadastre/trino/sync';
export { z } from 'zod';
export { Workspace };

/** Evaluates a scenario on the real files. Without a file, it is the workspace's own. */
export function measure(file?: string, workspace = Workspace.find(), options?: MeasureOptions): Promise<Measurement> {
  return measureIn(file, workspace, options);
}
