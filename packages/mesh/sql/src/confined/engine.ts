import { dirname } from 'node:path';
import type { FileRecord } from '@cadastre/contract/survey';
import type { Predicate } from '@cadastre/cost/predicate';
import { Engine } from '@cadastre/lake/query/engine';
import { literal } from '@cadastre/lake/query/quote';
import type { Surveyed } from '@cadastre/lake/survey/survey-path';

const LIMITS = { memory: '2GB', spilled: '10GB' };

/** A table, and those of its files that a statement is given. */
export type ReadFiles = Surveyed & { readonly files: readonly FileRecord[]; readonly predicate?: Predicate };

export const confinedEngine = (): Engine => new Engine({ memoryLimit: LIMITS.memory });

/** A second fence, behind the statement's own: the engine reaches only the folders of its views' files, and no setting can change. */
export async function lockToViews(engine: Engine): Promise<void> {
  const folders = [dirname(engine.scratchPath()), ...engine.folders];
  // The engine takes these marks for a pattern, which it looks for from the folder above.
  const allowed = folders.map((folder) => literal(folder.replace(/\/[^/]*[*?[].*/s, '/')));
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
