import { requireTable } from '@cadastre/catalog/unions';
import { clipped } from '@cadastre/core/text';
import { pageOf } from '@cadastre/operations/agent/bounded';
import { driftSchema } from '@cadastre/views/schemas/assets';
import { checkSchema, checkStatus } from '@cadastre/views/schemas/checks';
import { degree, list, names } from '@cadastre/views/schemas/parts';
import { selectChecks } from '@cadastre/views/select';
import { z } from 'zod';
import { limit, offset, paged, tool, word } from '../tool.ts';

const MOST = { differences: 5, files: 3, text: 300 };

export const checks = tool({
  title: 'Read quality checks',
  description:
    "Gives the results of each table's last run of checks on quality and freshness, failures first, with the time of " +
    'that run. It runs no check. A table with no results has never been checked, which does not mean that it is sound.',
  input: z.strictObject({
    asset: word.optional().describe('By default, all'),
    status: checkStatus.optional(),
    limit: limit(50, 500),
    offset,
  }),
  output: z.object({
    summary: z.record(checkStatus, z.number()).describe('Of all the results for those tables, whatever their status'),
    checks: list(checkSchema),
    ...paged,
  }),

  async run({ asset, status, ...paging }, { catalog }) {
    const snapshot = await catalog.snapshot();
    const named = asset === undefined || snapshot.contracts.target(asset);
    const tables = named ? [asset] : requireTable(snapshot.catalog, asset).entries.map(({ name }) => name);
    const entities = tables.map((name) => (name && snapshot.contracts.target(name)?.entry?.name) || name);
    const wanted = new Set(entities.flatMap((entity) => selectChecks(snapshot.checks(), { entity })));
    const all = snapshot.checks().filter((check) => wanted.has(check));
    const count = (one: z.output<typeof checkStatus>): number => selectChecks(all, { status: one }).length;
    const shown = selectChecks(all, { status }).map((check) => ({ ...check, message: clipped(check.message, 1000) }));
    const { items, ...place } = pageOf(shown, paging);
    const summary = { failed: count('failed'), not_evaluated: count('not_evaluated'), passed: count('passed') };
    return { summary, checks: items, ...place };
  },
});

export const drift = tool({
  title: 'Compare the catalog with storage',
  description:
    "Compares assets' entries with their files in storage now, and lists those that no longer match (stale), those " +
    'that could not be compared (unchecked), those with files that cannot be read (partial), and products whose inputs ' +
    'have changed since they were made (behind). sql answers from storage even for a stale asset, while the figures ' +
    'from describe are then out of date. It lists storage, so name an asset where you can; limit and offset page the assets.',
  input: z.strictObject({ asset: word.optional().describe('By default, all'), limit: limit(20, 20), offset }),
  output: z.object({
    compared: names,
    stale: list(
      z.object({
        asset: z.string(),
        degree: degree.describe(
          'absent: its files are gone; diverged: its old location still changes; schema: its columns or key changed; ' +
            'coverage: it holds other partitions; estimate: only its counts changed',
        ),
        differences: driftSchema.shape.stale
          .unwrap()
          .element.shape.differences.describe(`The first ${MOST.differences}`),
        files: z
          .object({ added: names, removed: names, changed: names })
          .describe(`Up to ${MOST.files} of each, as examples`),
      }),
    ),
    ...driftSchema.pick({ unchecked: true, behind: true, partial: true }).shape,
    ...paged,
  }),

  async run({ asset, ...paging }, { catalog, signal }) {
    const snapshot = await catalog.snapshot();
    const all = asset === undefined ? snapshot.catalog.entries : requireTable(snapshot.catalog, asset).entries;
    const { items: compared, ...place } = pageOf(
      all.map(({ name }) => name),
      paging,
    );
    const report = await catalog.drift(
      snapshot,
      compared.map((name) => snapshot.catalog.require(name)),
      signal,
    );
    const short = (text: string): string => clipped(text, MOST.text);
    const some = (paths: readonly string[]) => paths.slice(0, MOST.files).map(short);
    const stale = report.stale.map(({ differences, files, ...one }) => ({
      asset: one.asset,
      degree: one.degree,
      differences: differences
        .slice(0, MOST.differences)
        .map((difference) => ({ ...difference, entry: short(difference.entry), storage: short(difference.storage) })),
      files: { added: some(files.added), removed: some(files.removed), changed: some(files.changed) },
    }));
    const shortened = <T extends { reason: string }>(one: T): T => ({ ...one, reason: clipped(one.reason, 1000) });
    const { unchecked, behind, partial = [] } = report;
    return { compared, stale, unchecked: unchecked.map(shortened), behind, partial: partial.map(shortened), ...place };
  },
});
