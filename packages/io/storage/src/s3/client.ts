import { S3Client, type S3ClientConfig } from '@aws-sdk/client-s3';
import { waitLimit } from '@cadastre/system/wait';
import { ANSWER_SECONDS } from '../bucket/bucket.ts';
import type { BucketOptions } from '../bucket/options.ts';

const UNSIGNED: S3ClientConfig = {
  credentials: { accessKeyId: '', secretAccessKey: '' },
  signer: { sign: async (request) => request },
};

/** Makes clients with the SDK's usual credentials and endpoint, for the configured region unless given another. */
export async function clientMaker({ anonymous }: BucketOptions): Promise<(region?: string) => S3Client> {
  // Users cannot act on the SDK's notice about its future support for this version of Node.
  process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED ??= 'true';
  const usual = new S3Client({}).config;
  // From the environment or the profile.
  const endpoint = await usual.serviceConfiguredEndpoint?.();
  const configuredRegion = await usual.region().catch(() => 'us-east-1');
  return (region = configuredRegion) =>
    new S3Client({
      region,
      // Servers other than AWS seldom have a host name for each bucket.
      forcePathStyle: Boolean(endpoint),
      maxAttempts: 1,
      requestHandler: { connectionTimeout: 5_000, socketTimeout: waitLimit(ANSWER_SECONDS) * 1000 },
      ...(anonymous && UNSIGNED),
    });
}
