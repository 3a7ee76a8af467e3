import { type Cause, detailOf, type Fault, type StoreWords, usualCause } from '../bucket/faults.ts';

export const GCS_WORDS: StoreWords = {
  title: 'Cloud Storage',
  bucket: 'bucket',
  credentials: '"gcloud auth application-default login", or GOOGLE_APPLICATION_CREDENTIALS',
  endpoint: 'the settings for its endpoint',
};

interface GcsError extends Error {
  readonly code?: number | string;
  readonly status?: number;
  /** Of node-fetch's errors. */
  readonly type?: string;
  /** Of the token service's errors, and those of a resumable upload. */
  readonly response?: { readonly data?: unknown };
}

/** The API's reasons are too coarse to tell these apart, and a download's error is plain text. */
const CAUSES: readonly (readonly [RegExp, Cause])[] = [
  [/bucket does not exist/i, 'no-bucket'],
  [/requester pays bucket/i, 'requester-pays'],
  [/customer-supplied encryption key/i, 'encrypted'],
  // The first is how Cloud Storage refuses an access token that has lapsed, and the others are the token service's.
  [/Invalid Credentials|token.* (expired|stale)|invalid_rapt/i, 'expired'],
  [/invalid_grant|invalid_client/, 'bad-credentials'],
  [/^Retry (total time )?limit exceeded|network timeout|Response timeout|doesn't match calculated/i, 'busy'],
];

/** A download's error has the whole answer as its message. */
function messageIn(text: string): string {
  try {
    return String(JSON.parse(text).error.message);
  } catch {
    return text;
  }
}

export function gcsFault(thrown: unknown): Fault {
  const error = thrown as GcsError;
  const message = messageIn(error.message ?? '');
  const status = typeof error.code === 'number' ? error.code : error.status;
  const said = `${message} ${JSON.stringify(error.response?.data)}`;
  const cause = CAUSES.find(([pattern]) => pattern.test(said))?.[1] ?? usualCause(status, error);
  // What fails before any request is the search for credentials, whose messages can quote a key.
  if (cause === 'other' && status === undefined && !error.type && !('config' in error))
    return { cause: 'no-credentials' };
  return { cause, detail: detailOf(message) || `HTTP ${status}` };
}
