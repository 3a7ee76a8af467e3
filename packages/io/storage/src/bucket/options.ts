/** How a bucket is asked, where the usual credentials alone will not do. */
export interface BucketOptions {
  /** The bucket is public: send no credentials. */
  readonly anonymous?: boolean;
  /** Accept the charges of a requester-pays bucket. */
  readonly requesterPays?: boolean;
}

/** By the bucket's canonical URL. */
type OptionsByBucket = Readonly<Record<string, BucketOptions>>;

// Storage is opened by its location alone, in code that knows no workspace, so the options belong to the process.
const configured = new Map<string, OptionsByBucket>();
const onTrial = new Set<OptionsByBucket>();

/** Replaces the options that one source, such as a workspace, gives. Of two sources for a bucket, the later call wins. */
export function configureBuckets(source: string, buckets: OptionsByBucket): void {
  configured.delete(source);
  configured.set(source, buckets);
}

/** Gives a bucket options for the length of an action, before they are stored. */
export async function withBucketOptions<T>(buckets: OptionsByBucket, action: () => Promise<T>): Promise<T> {
  onTrial.add(buckets);
  try {
    return await action();
  } finally {
    onTrial.delete(buckets);
  }
}

export function optionsOf(bucket: string): BucketOptions {
  return [...configured.values(), ...onTrial].findLast((buckets) => buckets[bucket])?.[bucket] ?? {};
}
