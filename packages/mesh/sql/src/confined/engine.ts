import { dirname } from 'node:path';
import type { FileRecord } from '@cadastre/contract/survey';
import { localPathsOf } from '@cadastre/lake/files/locate';
import { Engine } from '@cadastre/lake/query/engine';
import { literal } from '@cadastre/lake/query/quote';
import type { Surveyed } from '@cadastre/lake/survey/survey-path';
import { isLocal } from '@cadastre/storage/schemes';

const LIMITS = { memory: '2GB', spilled: '10GB' };

/** A table, and those of its files that a statement is given. */
export type ReadFiles = Surveyed & { readonly files: readonly FileRecord[] };

export const confinedEngine = (): Engine => new Engine({ memoryLimit: LIMITS.memory });

/** A second fence, behind the statement's own: the engine reaches only the folders of these files, and no setting can change. */
export async function lockTo(engine: Engine, tables: readonly ReadFiles[]): Promise<void> {
  const folders = new Set([dirname(engine.scratchPath())]);
  for (const { storage, survey, files } of tables) {
    const deletes = files.some((file) => file.deletes) ? (survey.deleteFiles ?? []) : [];
    // Copies of remote files share one folder, and a version that is being published has its files in several.
    for (const path of await localPathsOf(storage, [...files, ...deletes], engine.lease))
      if (!path.startsWith(`${storage.location}/`)) folders.add(dirname(path));
    if (isLocal(storage.location)) folders.add(storage.location);
  }
  // The engine takes these marks for a pattern, which it looks for from the folder above.
  const allowed = [...folders].map((folder) => literal(folder.replace(/\/[^/]*[*?[].*/s, '/')));
  await engine.run(
    [
      `SET max_temp_directory_size = '${LIMITS.spilled}'`,
      `SET allowed_directories = [${allowed}]`,
      'SET autoload_known_extensions = false',
      'SET enable_external_access = false',
      'SET lock_configuration = true',
    ].join(';'),
  );
}
