import { readConfig } from '@cadastre/workspace/config';
import type { Config } from '@cadastre/workspace/settings/schema';
import type { Workspace } from '@cadastre/workspace/workspace';
import type { Emitter } from './emitter.ts';

export type Receiver = Exclude<Config['openlineage'], false | undefined>;

/** From `cadastre.yaml`, or else from the variables that OpenLineage's own clients read. Their key goes only to their URL. */
function receiverOf(workspace: Workspace | undefined): Receiver | undefined {
  const { env } = process;
  if (env.OPENLINEAGE_DISABLED?.toLowerCase() === 'true') return undefined;
  const setting = workspace && readConfig(workspace).openlineage;
  const namespace = env.OPENLINEAGE_NAMESPACE || undefined;
  if (setting !== undefined) return setting ? { namespace, ...setting } : undefined;
  if (!env.OPENLINEAGE_URL) return undefined;
  const [endpoint, apiKey] = [env.OPENLINEAGE_ENDPOINT || undefined, env.OPENLINEAGE_API_KEY || undefined];
  return { url: env.OPENLINEAGE_URL, endpoint, apiKey, namespace };
}

/** With no receiver there is no emitter, and none of its code is loaded. */
export async function emitterFor(
  workspace: Workspace | undefined,
  warn: (message: string) => void,
): Promise<Emitter | undefined> {
  const receiver = receiverOf(workspace);
  return receiver && new (await import('./emitter.ts')).Emitter(receiver, warn);
}
