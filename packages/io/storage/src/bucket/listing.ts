import pMap from 'p-map';
import type { Bucket, ObjectInfo } from './bucket.ts';
import { retried } from './retry.ts';

/**
 * Every object below a prefix, folder markers included. With `enter` it goes level by level, so that the folders which
 * that declines cost nothing. Otherwise one flat listing is cheapest. `isEmpty` counts declined folders too.
 */
export async function objectsBelow(
  bucket: Bucket,
  root: string,
  concurrency: number,
  enter?: (folder: string) => boolean,
): Promise<{ objects: ObjectInfo[]; isEmpty: boolean }> {
  const objects: ObjectInfo[] = [];
  let hasFolders = false;
  const listFolder = async (prefix: string): Promise<string[]> => {
    const below: string[] = [];
    let token: string | undefined;
    do {
      const page = await retried(bucket, () => bucket.list({ prefix, isOneLevel: enter !== undefined, token }));
      objects.push(...page.objects);
      below.push(...page.folders);
      token = page.next;
    } while (token);
    hasFolders ||= below.length > 0;
    return below.filter((folder) => enter?.(folder.slice(root.length, -1)));
  };
  for (let level = [root]; level.length > 0; ) level = (await pMap(level, listFolder, { concurrency })).flat();
  return { objects, isEmpty: objects.length === 0 && !hasFolders };
}

/** Keys are listed in order, so an object whose key is the prefix itself comes first. */
export async function firstObject(bucket: Bucket, prefix: string): Promise<ObjectInfo | undefined> {
  for (let token: string | undefined; ; ) {
    const { objects, next } = await retried(bucket, () => bucket.list({ prefix, limit: 1, token }));
    if (objects[0] || !next) return objects[0];
    token = next;
  }
}
