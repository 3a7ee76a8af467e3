/** What has to be undone elsewhere, such as a query on a cluster, if the process ends early. */
export const exitHooks = new Set<() => Promise<unknown>>();

export async function runExitHooks(): Promise<void> {
  await Promise.allSettled([...exitHooks].map((undo) => undo()));
}
