import { createRequire } from 'node:module';
import { join } from 'node:path';
import { InputError, messageOf } from '@cadastre/core/errors';
import { serveMcp } from '@cadastre/mcp/server';
import { agentCatalog } from '@cadastre/operations/agent/catalog';
import { Context } from '@cadastre/operations/context';
import { DISTRIBUTION } from '@cadastre/system/distribution';

export interface McpOptions {
  /** The seconds that one call of a tool may take. By default 30. */
  readonly timeout?: number;
  /** The most rows that an agent can ask a query for. By default 1,000. */
  readonly maxRows?: number;
}

export async function mcp(
  context: Context,
  folder = '.',
  { timeout = 30, maxRows = 1000 }: McpOptions = {},
): Promise<void> {
  if (!(timeout > 0 && timeout <= 86_400)) throw new InputError('--timeout takes seconds, from above 0 to 86400.');
  if (!(Number.isInteger(maxRows) && maxRows > 0)) throw new InputError('--max-rows takes a whole number above 0.');
  const workspace = new Context(context.path(folder)).workspace();
  const { version } = createRequire(import.meta.url)(join(DISTRIBUTION, 'package.json'));
  const onFault = (error: unknown): void => context.warn(messageOf(error));
  await serveMcp(agentCatalog(workspace), { version, seconds: timeout, rows: maxRows, onFault });
}
