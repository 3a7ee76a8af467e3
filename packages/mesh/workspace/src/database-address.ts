import { InputError } from '@cadastre/core/errors';
import { shortPath } from '@cadastre/system/paths';
import { readConfig } from './config.ts';
import type { Workspace } from './workspace.ts';

/** A setting with each `${NAME}` replaced by that environment variable, so that secrets stay out of the file. */
export function withVariables(setting: string, workspace: Workspace, key: string): string {
  return setting.replace(/\$\{(\w+)\}/g, (_, name: string) => {
    const value = process.env[name];
    if (value) return value;
    throw new InputError(`${shortPath(workspace.configFile)}: ${key}: The variable ${name} is not set. Set it.`);
  });
}

/** The address of the workspace's PostgreSQL database, if it has one. */
export function databaseAddress(workspace: Workspace): string | undefined {
  const { database } = readConfig(workspace);
  return process.env.CADASTRE_DATABASE_URL || (database && withVariables(database, workspace, 'database'));
}
