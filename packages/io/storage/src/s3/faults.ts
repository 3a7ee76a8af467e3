import { type Cause, detailOf, type Fault, type StoreWords, usualCause } from '../bucket/faults.ts';

export const S3_WORDS: StoreWords = {
  title: 'S3',
  bucket: 'bucket',
  credentials: 'AWS_PROFILE, or AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY',
  endpoint: 'AWS_ENDPOINT_URL',
  hidesRequesterPays: true,
};

export interface S3Error extends Error {
  readonly $metadata?: { readonly httpStatusCode?: number; readonly clockSkewCorrected?: boolean };
  readonly $response?: { readonly headers?: Readonly<Record<string, string>> };
}

/** By S3's error code, or the name of the SDK's own error. */
const CAUSES: Readonly<Record<string, Cause>> = {
  NoSuchBucket: 'no-bucket',
  NoSuchUpload: 'other',
  InvalidObjectState: 'archived',
  ExpiredToken: 'expired',
  ExpiredTokenException: 'expired',
  TokenRefreshRequired: 'expired',
  InvalidAccessKeyId: 'bad-credentials',
  InvalidToken: 'bad-credentials',
  SignatureDoesNotMatch: 'bad-credentials',
  RequestTimeout: 'busy',
  TimeoutError: 'busy',
  // These two can also come in the body of a 200.
  InternalError: 'busy',
  SlowDown: 'busy',
  // The content was damaged on the way.
  BadDigest: 'busy',
  IncompleteBody: 'busy',
  XAmzContentSHA256Mismatch: 'busy',
  // Two conditional writes overlapped. The next attempt shows which won.
  ConditionalRequestConflict: 'busy',
  OperationAborted: 'busy',
};

function causeOf(error: S3Error): Cause {
  const { name, message, $metadata } = error;
  if (/^(Credentials|Token)ProviderError$/.test(name)) return /expired/i.test(message) ? 'expired' : 'no-credentials';
  if (name === 'InvalidRequest' && /Server Side Encryption/i.test(message)) return 'encrypted';
  // The SDK signs the next attempt with the server's time.
  if ($metadata?.clockSkewCorrected) return 'busy';
  return CAUSES[name] ?? usualCause($metadata?.httpStatusCode, error);
}

export function s3Fault(thrown: unknown): Fault {
  const error = thrown as S3Error;
  const status = error.$metadata?.httpStatusCode;
  // That is the SDK's message for an answer with no body.
  return { cause: causeOf(error), detail: error.message === 'UnknownError' ? `HTTP ${status}` : detailOf(error) };
}
