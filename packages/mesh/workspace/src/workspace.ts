import { existsSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { InputError } from '@cadastre/core/errors';
import { absoluteLocation } from '@cadastre/storage/schemes';
import { shortPath } from '@cadastre/system/paths';

export const CONFIG_FILE = 'cadastre.yaml';

/** A folder with a `cadastre.yaml`. */
export class Workspace {
  readonly root: string;

  constructor(root: string) {
    this.root = resolve(root);
  }

  /** The workspace that a folder is in, looking from it upward. */
  static find(from: string = process.cwd()): Workspace | undefined {
    for (let folder = resolve(from); ; folder = dirname(folder)) {
      if (existsSync(join(folder, CONFIG_FILE))) return new Workspace(folder);
      if (folder === dirname(folder)) return undefined;
    }
  }

  static require(from: string = process.cwd()): Workspace {
    const workspace = Workspace.find(from);
    if (workspace) return workspace;
    throw new InputError(
      `There is no ${CONFIG_FILE} in ${resolve(from)} or above it. Run "cadastre scan <path>" to start a workspace, ` +
        `or create an empty ${CONFIG_FILE}.`,
    );
  }

  get configFile(): string {
    return join(this.root, CONFIG_FILE);
  }

  statePath(...steps: string[]): string {
    return join(this.root, '.cadastre', ...steps);
  }

  /** How a location is stored: relative if it is inside, so that the workspace can be moved. */
  relative(location: string): string {
    return shortPath(location, this.root);
  }

  absolute(stored: string): string {
    return absoluteLocation(stored, this.root);
  }
}
