import { ownerOf } from '@cadastre/contract/owner';
import { groupBy, sum } from '@cadastre/core/collections';
import { compareText } from '@cadastre/core/text';
import { countsOf } from '@cadastre/quality/checks/tally';
import { checkProblems, severityOf, storageProblems } from './health.ts';
import { type Attention, concern, type Overview } from './schemas/assets.ts';
import { selectAttention } from './select.ts';
import type { Snapshot } from './snapshot.ts';

const MOST = { problems: 50, columns: 1_000 };

/** Every table that something is known to be wrong with, the worst first. A table need not be an asset to fail a check. */
export function attentionIn(snapshot: Snapshot): Attention[] {
  return snapshot.tables
    .flatMap(({ name, entry, contract, checks }): Attention | [] => {
      const problems = [...(entry ? storageProblems(snapshot.assetOf(entry)) : []), ...checkProblems(checks)];
      if (problems.length === 0) return [];
      return {
        name,
        asset: entry !== undefined,
        owner: ownerOf(contract, entry),
        contact: contract?.contact ?? null,
        severity: severityOf(problems),
        problems: problems.sort((a, b) => b.severity - a.severity).map(({ severity, ...problem }) => problem),
      };
    })
    .sort((a, b) => b.severity - a.severity);
}

function spanOf(times: readonly (string | null)[]): { oldest: string | null; newest: string | null } {
  const known = [...new Set(times)].filter((time) => time !== null).sort();
  return { oldest: known[0] ?? null, newest: known.at(-1) ?? null };
}

const commonest = (names: readonly string[]): [string, string[]][] =>
  [...groupBy(names, String)].sort(([, a], [, b]) => b.length - a.length);

export function overviewOf(snapshot: Snapshot): Overview {
  const { assets, tables, contracts, policy } = snapshot;
  const having = concern.options.map((one) => [one, selectAttention(snapshot.attention(), { concern: one }).length]);
  const meanings = tables.flatMap(({ contract }) => contract?.fields.flatMap((one) => one.semantic_type ?? []) ?? []);
  const checks = tables.flatMap((table) => table.checks ?? []);
  const verified = assets.map(({ verifiedAt }) => verifiedAt);
  return {
    assets: assets.length,
    files: sum(assets, ({ files }) => files),
    rows: sum(assets, ({ rows }) => rows ?? 0),
    bytes: sum(assets, ({ bytes }) => bytes),
    verified: {
      ...spanOf(verified),
      never: assets.filter(({ verifiedAt, refused }) => !verifiedAt && !refused).length,
    },
    concerns: Object.fromEntries(having),
    checks: { ...countsOf(checks), ...spanOf(checks.map(({ ranAt }) => ranAt)) },
    owners: [...groupBy(snapshot.attention(), ({ owner }) => owner)].map(([owner, own]) => ({
      owner,
      tables: own.length,
    })),
    problems: contracts.problems.slice(0, MOST.problems).map((problem) => policy.problem(problem)),
    columns: commonest(assets.flatMap(({ columns }) => columns.map(({ name }) => name)))
      .slice(0, MOST.columns)
      .map(([name]) => name),
    subjects: commonest(assets.map(({ subject }) => subject)).flatMap(([name, all]) => (all.length > 1 ? name : [])),
    semanticTypes: [...new Set(meanings)].sort(compareText),
  };
}
