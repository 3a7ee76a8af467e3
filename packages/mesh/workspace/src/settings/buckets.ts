import type { BucketOptions } from '@cadastre/storage/bucket/options';
import { isLocal, isLocation, parentOf } from '@cadastre/storage/schemes';
import * as z from 'zod/mini';

/** Why a bucket cannot have these options, if it cannot. */
export function bucketProblem(url: string, { anonymous, requesterPays }: BucketOptions): string | undefined {
  if (isLocal(url) || !isLocation(url) || parentOf(url.replace(/\/+$/, '')))
    return 'Give the URL of a whole bucket, as in s3://bucket.';
  if (anonymous && requesterPays) return 'An anonymous request cannot be billed. Choose one of the two options.';
  if (requesterPays && !/^(s3|g)/i.test(url)) return 'Azure has no requester-pays containers. Leave that option out.';
  return undefined;
}

const options = z.strictObject({ anonymous: z.optional(z.boolean()), requesterPays: z.optional(z.boolean()) });

export const buckets = z.record(z.string(), options).check(
  z.superRefine((given, context) => {
    for (const [url, one] of Object.entries(given)) {
      const message = bucketProblem(url, one);
      if (message) context.addIssue({ code: 'custom', path: [url], message, input: one });
    }
  }),
);
