import { InputError } from '@cadastre/core/errors';

/** What the environment says of one storage account. None of it is used for any other. */
export interface AccountSettings {
  readonly name?: string;
  readonly connectionString?: string;
  readonly endpoint?: string;
  readonly suffix?: string;
  readonly key?: string;
  readonly sas?: string;
}

function fromConnectionString(connectionString: string): AccountSettings {
  const part = (name: string): string | undefined =>
    new RegExp(`(?:^|;)\\s*${name}=([^;]+)`, 'i').exec(connectionString)?.[1]?.trim();
  // An emulator has the account in its path, and Azure in its host.
  const [, host, step] = /^https?:\/\/([^./]*)[^/]*\/?([^/?]*)/i.exec(part('BlobEndpoint') ?? '') ?? [];
  const name = part('UseDevelopmentStorage') ? 'devstoreaccount1' : (part('AccountName') ?? (step || host));
  if (name) return { name: name.toLowerCase(), connectionString, suffix: part('EndpointSuffix') };
  throw new InputError('AZURE_STORAGE_CONNECTION_STRING names no account. Give it an AccountName or a BlobEndpoint.');
}

/** The accounts that the environment names, under the variables of the Azure CLI and of the Python and Rust libraries. */
export function configuredAccounts(): AccountSettings[] {
  const variable = (name: string): string | undefined => process.env[`AZURE_STORAGE_${name}`] || undefined;
  const connectionString = variable('CONNECTION_STRING');
  const named = {
    name: (variable('ACCOUNT') ?? variable('ACCOUNT_NAME'))?.toLowerCase(),
    endpoint: variable('SERVICE_ENDPOINT'),
    key: variable('KEY') ?? variable('ACCOUNT_KEY'),
    sas: variable('SAS_TOKEN'),
  };
  return [...(connectionString ? [fromConnectionString(connectionString)] : []), named];
}
