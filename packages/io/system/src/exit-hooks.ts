/** Clean-up outside this process, such as cancelling a query on a cluster, to run if the process ends early. */
export const exitHooks = new Set<() => Promise<unknown>>();

export async function runExitHooks(): Promise<void> {
  await Promise.allSettled([...exitHooks].map((hook) => hook()));
}
