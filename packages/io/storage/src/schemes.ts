import { DiskStorage } from './disk/disk.ts';
import { isRemote, type Storage } from './storage.ts';

/** Storage at an absolute path or an `s3://` URL. The AWS SDK is loaded only for the latter. */
export async function openStorage(location: string): Promise<Storage> {
  if (!isRemote(location)) return new DiskStorage(location);
  const { S3Storage } = await import('./s3/s3.ts');
  return new S3Storage(location);
}
