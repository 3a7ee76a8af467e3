import { problemsFailure } from '@cadastre/catalog/contracts/contracts';
import type { Lineage } from '@cadastre/catalog/lineage/lineage';
import type { Survey } from '@cadastre/contract/survey';
import { groupBy } from '@cadastre/core/collections';
import { CadastreError } from '@cadastre/core/errors';
import { fileIndexOf } from '@cadastre/cost/file-index';
import { progressCounter } from '@cadastre/system/progress';
import { readConfig } from '@cadastre/workspace/config';
import { constantOf } from '@cadastre/workspace/constant';
import type { Workspace } from '@cadastre/workspace/workspace';
import { historyOf } from './checks.ts';
import { commitsOf } from './commits.ts';
import { detailOf, tableDetailOf } from './detail.ts';
import { driftIn } from './drift.ts';
import { layoutsOf } from './layouts.ts';
import { SHARD, type SiteAsset, type SiteFiles } from './site-files.ts';
import type { Snapshot } from './snapshot.ts';
import { snapshotsOf } from './snapshots.ts';

export interface SiteData {
  readonly assets: number;
  readonly stale: number;
  readonly warnings: readonly string[];
}

/** As much of a survey as pruning needs. */
async function prunableSurvey(survey: Survey): Promise<Survey> {
  const files = (await fileIndexOf(survey).all()).map(
    ({ rows, schema, partition, partial, deletes, stats, coverage }) => ({
      path: '',
      bytes: 0,
      rows,
      schema,
      partition,
      partial,
      deletes: deletes && { rows: deletes.rows, digest: '' },
      stats,
      coverage,
    }),
  );
  return {
    ...survey,
    files,
    rejected: [],
    findings: [],
    mapping: undefined,
    deleteFiles: undefined,
    commit: undefined,
    root: undefined,
  };
}

const UNREAD = 'this site was written with --no-drift';

/** The pages of the tables that are no asset. */
async function otherTables(snapshot: Snapshot, lineage: Lineage): Promise<SiteFiles['tables']> {
  const linked = [...(await snapshot.graph('lineage')).nodes, ...(await snapshot.graph('relationships')).nodes];
  const names = new Set([...snapshot.tables, ...linked].map(({ name }) => name));
  const tables: SiteFiles['tables'][number][] = [];
  for (const node of [...names].map((name) => lineage.nodes.named(name))) {
    if (node.kind === 'asset' || node.kind === 'job') continue;
    const table = snapshot.tablesByName.get(node.name);
    const history = table ? await snapshot.history(table) : historyOf([]);
    tables.push({ detail: tableDetailOf(snapshot, lineage, node), history });
  }
  return tables;
}

/** Gives each file of a static site to `write`. Without `drift`, storage is looked at only for the scenario. */
export async function siteData(
  workspace: Workspace,
  drift: boolean,
  write: <Name extends keyof SiteFiles>(name: Name, content: SiteFiles[Name]) => void,
): Promise<SiteData> {
  const current = snapshotsOf(workspace, 'public');
  const before = await current();
  // A file that cannot be read may be the one that marks a column as personal.
  if (before.contracts.problems.length > 0) throw problemsFailure(before.contracts.problems);
  const report = await driftIn(before, { entries: drift ? before.catalog.entries : [] });
  const snapshot = await current();
  const { entries } = snapshot.catalog;
  const warnings = report.unchecked.map(
    ({ asset, reason }) => `${asset} could not be compared with storage: ${reason}.`,
  );
  const layouts =
    readConfig(workspace).scenario === undefined
      ? null
      : await layoutsOf(snapshot).catch((error) => {
          if (!(error instanceof CadastreError)) throw error;
          warnings.push(`The Measure page is empty, because the scenario cannot be evaluated: ${error.message}`);
          return 'failed' as const;
        });
  write('overview', snapshot.overview());
  write('assets', snapshot.assets);
  write('attention', snapshot.attention());
  write('columns', snapshot.columns());
  write('checks', snapshot.checks());
  write('freshness', snapshot.freshness());
  write('lineage', await snapshot.graph('lineage'));
  write('relationships', await snapshot.graph('relationships'));
  write('layouts', layouts);
  write('find', {
    constant: constantOf(workspace),
    listed: entries.map((entry) => snapshot.privacyOf(entry).entry(entry).listed ?? {}),
  });

  const [stale, unchecked] = [
    groupBy(report.stale, ({ asset }) => asset),
    groupBy(report.unchecked, ({ asset }) => asset),
  ];
  const lineage = await snapshot.lineage();
  write('tables', await otherTables(snapshot, lineage));
  const done = progressCounter('assets', entries.length);
  for (let start = 0; start < entries.length; start += SHARD) {
    const shard = entries.slice(start, start + SHARD);
    const details: SiteAsset[] = [];
    for (const entry of shard) {
      const detail = await detailOf(snapshot, lineage, entry);
      done();
      details.push({
        // A published site should not say where the workspace lies.
        detail: { ...detail, location: detail.path },
        history: await snapshot.history(snapshot.tableOf(entry)),
        drift: {
          entries: Number(drift),
          comparedAt: report.comparedAt,
          stale: stale.get(entry.name) ?? [],
          unchecked: unchecked.get(entry.name) ?? [],
          behind: report.behind.filter(({ asset }) => asset === entry.name),
          next: null,
        },
        commits: drift ? await commitsOf(snapshot, entry) : { readAt: report.comparedAt, commits: [], problem: UNREAD },
      });
    }
    write(`details-${start / SHARD}`, details);
    write(
      `surveys-${start / SHARD}`,
      await Promise.all(shard.map((entry) => prunableSurvey(snapshot.surveyOf(entry)))),
    );
  }
  return { assets: entries.length, stale: snapshot.overview().concerns.stale, warnings };
}
