import { existsSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { PUBLISHED_FOLDER } from '@cadastre/contract/package-layout';
import { compareText } from '@cadastre/core/text';
import { readText } from '@cadastre/system/files';
import { isWithin, withSlashes } from '@cadastre/system/paths';
import { readConfig } from '@cadastre/workspace/config';
import type { Workspace } from '@cadastre/workspace/workspace';
import { globSync } from 'tinyglobby';
import { FILE_NAMES, locate } from '../load.ts';

/** The folders of the workspace's own packages that define products. An installed package's code is never run. */
export function productFolders(workspace: Workspace): string[] {
  const root = withSlashes(realpathSync(workspace.root));
  const find = (folder: string, ignore: string[]): string[] =>
    globSync(
      FILE_NAMES.map((name) => `${folder.replace(/\/+$/, '')}/${name}`),
      { cwd: root, absolute: true, expandDirectories: false, ignore },
    );
  const files = readConfig(workspace).packages.flatMap((item) => [
    ...find(item, ['**/node_modules/**']),
    // A package of this repository may be listed by its name.
    ...(/^[@\w]/.test(item) && item !== '*' ? find(`node_modules/${item}`, []) : [])
      .map((file) => withSlashes(realpathSync(file)))
      .filter((file) => isWithin(file, root) && !file.slice(root.length).includes('/node_modules/')),
  ]);
  // An application may have a product.ts that is about something else.
  const isProduct = (file: string): boolean =>
    /defineProduct|['"]cadastre['"]/.test(readText(file)) || existsSync(join(locate(file).folder, PUBLISHED_FOLDER));
  return [...new Set(files.filter(isProduct).map((file) => locate(file).folder))].sort(compareText);
}
