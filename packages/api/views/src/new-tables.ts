import { placeOf } from '@cadastre/catalog/entry';
import { findInLake } from '@cadastre/catalog/scan/survey-lake';
import { StorageError } from '@cadastre/core/errors';
import { FileReader } from '@cadastre/lake/files/read-files';
import { withEngine } from '@cadastre/lake/query/engine';
import { UnreadableError } from '@cadastre/storage/storage';
import type { NewTables } from './schemas/assets.ts';
import type { Snapshot } from './snapshot.ts';

const MOST_NAMED = 20;

/** The tables that a refresh would add from the scanned lakes. `drift` compares only the entries that there are. */
export function newTablesIn({ catalog, policy }: Snapshot): Promise<NewTables> {
  return withEngine(async (engine) => {
    const reader = new FileReader(engine);
    const places: string[] = [];
    let unlisted = 0;
    for (const lake of catalog.lakes) {
      try {
        const { added, found } = await findInLake(catalog, lake, reader);
        for (const origin of added) places.push(placeOf(origin));
        unlisted += found.unlisted.length;
      } catch (error) {
        if (!(error instanceof StorageError || error instanceof UnreadableError)) throw error;
        unlisted++;
      }
    }
    // Nobody has yet decided to list these tables.
    const named = policy.audience === 'public' ? [] : places.slice(0, MOST_NAMED);
    return { count: places.length, paths: named.map((place) => policy.folders(place)), unlisted };
  });
}
