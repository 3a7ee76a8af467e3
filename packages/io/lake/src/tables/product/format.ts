import { HISTORY_FOLDER } from '@cadastre/contract/package-layout';
import type { TableFormat } from '../format.ts';
import { HIVE } from '../hive/format.ts';

/**
 * A published product. Its manifest names the files of the live version and carries their survey, so cataloguing it
 * lists nothing. It is planned to compare those files with the manifest, or when its data folder is given as a path.
 */
export const PRODUCT: TableFormat = {
  marker: { title: 'Cadastre product', folder: HISTORY_FOLDER, file: /^[^/]+\.json$/ },
  hasKeyInPaths: true,
  statesColumns: true,
  hiveRefusal: null,
  // Its owner changes the definition and publishes again.
  isRewritable: false,
  compactRefusal: "a product's manifest names its files",
  rewriteWarning: null,
  plan: async (table, listing, context) =>
    table.format
      ? HIVE.plan(table, listing, context)
      : (await import('./plan.ts')).planDataFolder(table, listing, context),
};
