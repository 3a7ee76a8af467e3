import { Walk } from '@cadastre/storage/disk/walk';
import type { Listing } from '@cadastre/storage/storage';
import { inPathOrder } from '../tables/digest.ts';
import { partsFor, share } from './share.ts';
import { startThreads } from './thread.ts';

const TASK = { names: 1_000, folders: 128 };

type Walked = Pick<Walk, 'files' | 'passed' | 'errors' | 'left'>;

/** Lists the folders that are left on all cores. */
export async function finishListing(location: string, begun: Listing, left: readonly string[]): Promise<Listing> {
  startThreads();
  const walks = [begun];
  const queue = partsFor(left, 1, TASK.folders);
  await share(queue, async (folders, thread) => {
    const answer = await thread?.run('list', { location, folders, budget: TASK.names });
    const walk: Walked = answer ? JSON.parse(answer) : new Walk(location, TASK.names).from(folders);
    walks.push(walk);
    for (const part of partsFor(walk.left, 8, TASK.folders)) queue.push(part);
  });
  return {
    files: inPathOrder(walks.flatMap(({ files }) => files)),
    passed: inPathOrder(walks.flatMap(({ passed }) => passed)),
    errors: inPathOrder(walks.flatMap(({ errors }) => errors)),
  };
}
