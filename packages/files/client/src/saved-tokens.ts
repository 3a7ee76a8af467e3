import { homedir } from 'node:os';
import { join } from 'node:path';
import { InputError } from '@cadastre/core/errors';
import { replaceFile } from '@cadastre/system/atomic';
import { readIfPresent } from '@cadastre/system/files';
import { serverAddress } from './address.ts';

export interface SavedToken {
  readonly user: string;
  readonly token: string;
  readonly expires: number;
}

export function tokenFile(): string {
  return join(process.env.XDG_CONFIG_HOME || join(homedir(), '.config'), 'cadastre', 'tokens.json');
}

function readAll(): Record<string, SavedToken> {
  const text = readIfPresent(tokenFile()) ?? '{}';
  try {
    return { ...JSON.parse(text) };
  } catch {
    throw new InputError(`${tokenFile()} is damaged. Remove it and run "cadastre login".`);
  }
}

/** What `login` saved for this very server, unless it has expired. */
export function savedToken(url: string): SavedToken | undefined {
  const saved = readAll()[serverAddress(url)];
  return saved && saved.expires > Date.now() / 1000 ? saved : undefined;
}

export function saveToken(url: string, token: SavedToken | undefined): void {
  replaceFile(tokenFile(), `${JSON.stringify({ ...readAll(), [serverAddress(url)]: token }, null, 2)}\n`, {
    mode: 0o600,
  });
}
