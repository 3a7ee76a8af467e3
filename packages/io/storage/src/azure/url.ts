import { InputError } from '@cadastre/core/errors';
import { configuredAccounts } from './account.ts';

/** Azure's own clouds. Credentials go to the host that a URL names, so it may name no other. */
const SUFFIXES = ['core.windows.net', 'core.usgovcloudapi.net', 'core.chinacloudapi.cn'] as const;

const AUTHORITY = /^(\$?[a-z0-9][a-z0-9-]*)(?:@([a-z0-9]{3,24})\.(?:dfs|blob)\.(.+))?$/;

export interface Container {
  readonly container: string;
  readonly account: string;
  readonly suffix: string;
}

export function isAzureAuthority(authority: string): boolean {
  const [, container, , suffix] = AUTHORITY.exec(authority.toLowerCase()) ?? [];
  return container !== undefined && (suffix === undefined || SUFFIXES.some((known) => known === suffix));
}

/** For an authority that `isAzureAuthority` accepts. A bare container is in the account that the environment names. */
export function containerOf(authority: string): Container {
  const [, container = '', account, suffix] = AUTHORITY.exec(authority.toLowerCase()) ?? [];
  if (account && suffix) return { container, account, suffix };
  const usual = configuredAccounts().find(({ name }) => name);
  if (usual?.name && /^[a-z0-9]{3,24}$/.test(usual.name))
    return { container, account: usual.name, suffix: SUFFIXES.find((one) => one === usual.suffix) ?? SUFFIXES[0] };
  throw new InputError(
    `az://${container} names no storage account. Set AZURE_STORAGE_ACCOUNT to its name, or write ` +
      `abfss://${container}@account.dfs.core.windows.net.`,
  );
}

/** It names the account, so that a stored location means the same in every environment. */
export function canonicalAuthority(authority: string): string {
  const { container, account, suffix } = containerOf(authority);
  return `${container}@${account}.dfs.${suffix}`;
}
