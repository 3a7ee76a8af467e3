import { codeOf, messageOf } from '@cadastre/core/errors';
import type { BucketOptions } from './options.ts';

const OBJECT_FAULTS = {
  'no-object': 'it is no longer there',
  archived: 'it is archived, and has to be restored first',
  encrypted: 'it is encrypted with a key that its writer supplied, which is not supported',
  changed: 'it changed or was removed after it was listed; try again',
} as const;

export type Cause =
  | keyof typeof OBJECT_FAULTS
  /** The server asked for patience, or the connection broke. */
  | 'busy'
  /** No connection was made. */
  | 'offline'
  | 'no-bucket'
  | 'no-credentials'
  | 'bad-credentials'
  | 'expired'
  | 'denied'
  | 'requester-pays'
  | 'other';

export interface Fault {
  readonly cause: Cause;
  /** In the store's own words. */
  readonly detail?: string;
}

/** A fault whose cause is known where it is thrown. */
export class BucketError extends Error implements Fault {
  constructor(
    override readonly cause: Cause,
    readonly detail?: string,
  ) {
    super(detail ?? cause);
  }
}

/** How messages speak of one kind of store. */
export interface StoreWords {
  readonly title: string;
  readonly bucket: 'bucket' | 'container';
  /** The settings that give credentials, and those that give the endpoint. */
  readonly credentials: string;
  readonly endpoint: string;
  /** Set if a requester-pays bucket refuses others just as a private one does. */
  readonly hidesRequesterPays?: boolean;
}

/** The fault is one object's, and says nothing of the others. */
export const isObjectFault = (cause: Cause): cause is keyof typeof OBJECT_FAULTS => cause in OBJECT_FAULTS;

const BROKEN = /^(ECONNRESET|ECONNABORTED|EPIPE|ETIMEDOUT|ERR_STREAM_PREMATURE_CLOSE)$/;
const NOT_CONNECTED = /^(ECONNREFUSED|ENOTFOUND|EAI_AGAIN|E(HOST|NET)(UNREACH|DOWN))$/;

/** What an HTTP status or a network error means in every store. */
export function usualCause(status: number | undefined, error: unknown): Cause {
  if (status === undefined) {
    const code = codeOf(error) ?? '';
    return BROKEN.test(code) ? 'busy' : NOT_CONNECTED.test(code) ? 'offline' : 'other';
  }
  if (status === 408 || status === 429 || (status >= 500 && status !== 501)) return 'busy';
  if (status === 412 || status === 416) return 'changed';
  return status === 401 ? 'bad-credentials' : status === 403 ? 'denied' : status === 404 ? 'no-object' : 'other';
}

/** An error's first line, without the query of any URL in it, which may hold a signature. */
export function detailOf(error: unknown): string {
  const [line = ''] = messageOf(error).trim().split('\n');
  return line
    .replace(/\?\S*=\S*/g, '')
    .slice(0, 300)
    .replace(/[.\s]+$/, '');
}

/** The cause and the fix, to follow "… cannot be read: ". */
export function explain({ cause, detail }: Fault, words: StoreWords, options: BucketOptions): string {
  if (isObjectFault(cause)) return OBJECT_FAULTS[cause];
  const { title, bucket, credentials, endpoint } = words;
  const said = detail ? ` (${detail})` : '';
  if (options.anonymous && (cause === 'denied' || cause === 'bad-credentials')) {
    return `${title} refuses it without credentials${said}. If the ${bucket} is not public, leave out --anonymous, and take it out of "buckets" in cadastre.yaml`;
  }
  switch (cause) {
    case 'busy':
      return `${title} kept failing${said}. Try again later, or raise CADASTRE_WAIT_SECONDS`;
    case 'offline':
      return `${title} cannot be reached${said}. Check the network and ${endpoint}`;
    case 'no-bucket':
      return `there is no such ${bucket}. Check its name`;
    case 'no-credentials':
      return `no usable credentials for ${title} were found${said}. Check ${credentials}. If the ${bucket} is public, scan it with --anonymous`;
    case 'bad-credentials':
      return `${title} does not accept the credentials${said}. Check ${credentials}`;
    case 'expired':
      return `the credentials for ${title} have expired or been revoked. Sign in again, or renew those in ${credentials}`;
    case 'denied': {
      const orPay = words.hidesRequesterPays && !options.requesterPays;
      return `access is denied${said}. Check the rights of the identity in ${credentials}${orPay ? '. If the requester pays for this bucket, scan it with --requester-pays' : ''}`;
    }
    case 'requester-pays':
      return 'the requester pays for this bucket. To accept the charges, scan it with --requester-pays';
    case 'other':
      return `${detail}. Check the URL and ${endpoint}`;
  }
}
