import { InputError, messageOf } from '@cadastre/core/errors';
import { count, few, sameName } from '@cadastre/core/text';
import type { Config } from '@cadastre/workspace/settings/schema';
import { labelOf, ownerText } from './checks/labels.ts';
import type { Change } from './history.ts';

const TIMEOUT_MS = 10_000;

/** The setting with each `${NAME}` filled in from the environment, so that a secret need not be committed. */
function addressOf(setting: string): URL {
  const text = setting.replace(/\$\{(\w+)\}/g, (_, name: string) => {
    const value = process.env[name];
    if (!value) throw new InputError(`the variable ${name} is not set`);
    return value;
  });
  if (!/^https?:\/\//i.test(text) || !URL.canParse(text)) throw new InputError('it is not an http(s) URL');
  return new URL(text);
}

/** Chat services read `<…>` as a link or a mention. */
const forChat = (text: string): string => text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');

/** Posts changes in one request, without their samples. It gives the reason if they were not taken, never the URL. */
async function post(setting: string, changes: readonly Change[], now: Date): Promise<string | undefined> {
  const lines = changes.map(
    (one) => `${ownerText(one)} ${labelOf(one)} ${one.status.replace('_', ' ')}: ${one.message}`,
  );
  const body = JSON.stringify({
    text: forChat(`${count(changes.length, 'check')} changed state:\n${few(lines, 10, '\n')}`),
    checkedAt: now.toISOString(),
    changes: changes.map(({ samples: _, ...change }) => change),
  });
  try {
    const url = addressOf(setting);
    const headers = new Headers({ 'content-type': 'application/json' });
    // fetch refuses a URL with a password in it.
    if (url.username)
      headers.set(
        'authorization',
        `Basic ${Buffer.from(decodeURIComponent(`${url.username}:${url.password}`)).toString('base64')}`,
      );
    url.username = url.password = '';
    const response = await fetch(url, {
      method: 'POST',
      headers,
      body,
      redirect: 'manual',
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    await response.body?.cancel();
    return response.ok ? undefined : `it answered ${response.status}`;
  } catch (error) {
    return messageOf((error as Error).cause ?? error);
  }
}

/** Tells the workspace's webhook of all changes, and each owner's of its own. `untold` has the places of those that one of them did not take. */
export async function postChanges(
  { webhook, owners }: Config,
  changes: readonly Change[],
  now: Date,
): Promise<{ untold: Set<number>; error?: string }> {
  const hooks = [
    ...(webhook ? [{ webhook, owner: undefined }] : []),
    ...Object.entries(owners).map(([owner, own]) => ({ ...own, owner })),
  ];
  const untold = new Set<number>();
  const errors = await Promise.all(
    hooks.map(async ({ webhook: setting, owner }) => {
      const own = [...changes.entries()].filter(
        ([, change]) => owner === undefined || sameName(owner, change.owner ?? ''),
      );
      const error =
        own.length > 0
          ? await post(
              setting,
              own.map(([, change]) => change),
              now,
            )
          : undefined;
      if (error === undefined) return [];
      for (const [i] of own) untold.add(i);
      return owner === undefined ? error : `for ${owner}, ${error}`;
    }),
  );
  return { untold, error: errors.flat().join('; ') || undefined };
}
