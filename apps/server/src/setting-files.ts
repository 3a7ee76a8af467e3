import { readFileSync } from 'node:fs';
import { InputError } from '@cadastre/core/errors';
import { systemReason } from '@cadastre/system/files';
import { shortPath } from '@cadastre/system/paths';
import { withVariables } from '@cadastre/workspace/database-address';
import type { Workspace } from '@cadastre/workspace/workspace';

export function settingError(workspace: Workspace, key: string, message: string): InputError {
  return new InputError(`${shortPath(workspace.configFile)}: server.${key}: ${message}`);
}

export function settingPath(workspace: Workspace, key: string, path: string): string {
  return workspace.absolute(withVariables(path, workspace, `server.${key}`));
}

/** The content of a file that a setting names. */
export function settingFile(workspace: Workspace, key: string, path: string): Buffer {
  const file = settingPath(workspace, key, path);
  try {
    return readFileSync(file);
  } catch (error) {
    throw settingError(workspace, key, `${shortPath(file)} cannot be read: ${systemReason(error)}. Check the path.`);
  }
}
