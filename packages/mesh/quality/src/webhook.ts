import { count, few, sameName } from '@cadastre/core/text';
import type { Config } from '@cadastre/workspace/settings/schema';
import { downstreamText, labelOf, ownerText } from './checks/labels.ts';
import type { Change } from './history.ts';
import { postJson } from './post-json.ts';

const TIMEOUT_SECONDS = 10;

/** Chat services read `<…>` as a link or a mention. */
const forChat = (text: string): string => text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');

/** Posts changes in one request, without their samples. It gives the reason if they were not taken. */
function post(setting: string, changes: readonly Change[], now: Date): Promise<string | undefined> {
  const lines = changes.map(
    (one) =>
      `${ownerText(one)} ${labelOf(one)} ${one.status.replace('_', ' ')}: ${one.message}` +
      (one.cause?.partitions.length ? `. In ${few(one.cause.partitions, 3)}` : '') +
      (one.downstream?.length ? `. Downstream: ${downstreamText(one)}` : ''),
  );
  const body = JSON.stringify({
    text: forChat(`${count(changes.length, 'check')} changed state:\n${few(lines, 10, '\n')}`),
    checkedAt: now.toISOString(),
    changes: changes.map(({ samples: _, ...change }) => change),
  });
  return postJson({ url: setting }, body, TIMEOUT_SECONDS);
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
