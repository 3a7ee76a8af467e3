import { InputError } from '@cadastre/core/errors';
import { isLocal } from '@cadastre/storage/schemes';
import { readText } from '@cadastre/system/files';
import { isWithin, shortPath } from '@cadastre/system/paths';
import { readConfig } from '@cadastre/workspace/config';
import { withVariables } from '@cadastre/workspace/database-address';
import type { Workspace } from '@cadastre/workspace/workspace';

export interface TrinoSettings {
  readonly url: string;
  readonly catalog: string;
  readonly schema: string;
  readonly user: string;
  readonly password?: string;
  readonly token?: string;
  /** PEM text. */
  readonly ca?: string;
  /** Where the cluster finds a folder or prefix. */
  locate(location: string): string;
}

export function trinoSettings(workspace: Workspace): TrinoSettings {
  const { trino } = readConfig(workspace);
  const refuse = (key: string, message: string): never => {
    throw new InputError(`${shortPath(workspace.configFile)}: ${key}: ${message}`);
  };
  if (!trino) return refuse('trino', 'No cluster is named. Add: trino: { url: "http://localhost:8080" }');
  const [url = '', user = 'cadastre', password, token, ca] = (['url', 'user', 'password', 'token', 'ca'] as const).map(
    (key) => trino[key] && withVariables(trino[key], workspace, `trino.${key}`),
  );
  if (!/^https?:\/\/[^@?#]+$/i.test(url) || !URL.canParse(url))
    refuse('trino.url', 'Give the coordinator as https://host:8443, and the user and password as keys of their own.');
  if (password && token) refuse('trino', 'Give a password or a token, not both.');
  if ((password || token) && !/^https/i.test(url))
    refuse('trino.url', 'A password or a token is sent only over https. Give an https URL.');
  const moved = Object.entries(trino.locations)
    .map(([here, there]) => ({ here: workspace.absolute(here).replace(/\/$/, ''), there: there.replace(/\/$/, '') }))
    .sort((a, b) => b.here.length - a.here.length);
  const locate = (location: string): string => {
    const match = moved.find(({ here }) => isWithin(location, here));
    if (match) return match.there + location.slice(match.here.length);
    return isLocal(location) ? `file://${location}` : location;
  };
  const { catalog, schema } = trino;
  return {
    url: url.replace(/\/$/, ''),
    catalog,
    schema,
    user,
    password,
    token,
    ca: ca && readText(workspace.absolute(ca)),
    locate,
  };
}
