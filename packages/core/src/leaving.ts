/** What has to be undone elsewhere, such as a query on a cluster, if the process ends early. */
export const beforeLeaving = new Set<() => Promise<unknown>>();

export async function leave(): Promise<void> {
  await Promise.allSettled([...beforeLeaving].map((undo) => undo()));
}
