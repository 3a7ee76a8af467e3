import { type Cause, detailOf, type Fault, type StoreWords, usualCause } from '../bucket/faults.ts';

export const AZURE_WORDS: StoreWords = {
  title: 'Azure Storage',
  bucket: 'container',
  credentials: '"az login", or the AZURE_STORAGE_ variables',
  endpoint: "the account's name",
};

interface AzureError extends Error {
  readonly statusCode?: number;
  readonly code?: string;
  readonly details?: { readonly errorCode?: string };
}

/** By the Blob service's error code, or the name of the SDK's own error. */
const CAUSES: Readonly<Record<string, Cause>> = {
  ContainerNotFound: 'no-bucket',
  BlobArchived: 'archived',
  BlobBeingRehydrated: 'archived',
  BlobUsesCustomerSpecifiedEncryption: 'encrypted',
  BlobAlreadyExists: 'changed',
  AuthenticationFailed: 'bad-credentials',
  // A private container hides from a request that has no credentials.
  ResourceNotFound: 'denied',
  PublicAccessNotPermitted: 'denied',
  // The content was damaged on the way.
  Md5Mismatch: 'busy',
  AbortError: 'busy',
};

const SIGN_IN_ERROR = /^(CredentialUnavailable|(Aggregate)?Authentication(Required)?)Error$/;

/** `url` is the container's, with its SAS token if it has one. */
export function azureFault(thrown: unknown, url: string): Fault {
  const { name, message, statusCode, code, details } = thrown as AzureError;
  const saysExpired = /\bexpired\b/i.test(`${message} ${JSON.stringify(details)}`);
  // Its message has a paragraph for each way of signing in.
  if (SIGN_IN_ERROR.test(name))
    return { cause: saysExpired ? 'expired' : 'no-credentials', detail: /AADSTS\d+/.exec(message)?.[0] };
  const isSasExpired = Date.parse(new URL(url).searchParams.get('se') ?? '') < Date.now();
  if ((statusCode === 401 || statusCode === 403) && (saysExpired || isSasExpired)) return { cause: 'expired' };
  const known = details?.errorCode ?? code;
  const cause = CAUSES[known ?? name] ?? usualCause(statusCode, thrown);
  if (name === 'AbortError') return { cause, detail: 'no answer in time' };
  return { cause, detail: statusCode ? (known ?? `HTTP ${statusCode}`) : detailOf(thrown) };
}
