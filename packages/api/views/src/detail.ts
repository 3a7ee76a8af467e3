import { statSync } from 'node:fs';
import { tableFormatOf } from '@cadastre/catalog/catalog';
import type { Entry } from '@cadastre/catalog/entry';
import type { Lineage } from '@cadastre/catalog/lineage/lineage';
import type { LineageNode } from '@cadastre/catalog/lineage/nodes';
import { versionsOf } from '@cadastre/catalog/products/versions';
import { failedFiles } from '@cadastre/contract/survey';
import { sum } from '@cadastre/core/collections';
import { fileIndexOf } from '@cadastre/cost/file-index';
import { whyNotServed } from '@cadastre/iceberg/check';
import { shownAdvice } from './advice.ts';
import { freshnessOf, tallyOf } from './checks.ts';
import { partitionsOf, seriesOf, spreadOf } from './partitions.ts';
import { rulesOf } from './rules.ts';
import type { AssetDetail, TableDetail } from './schemas/detail.ts';
import type { Snapshot } from './snapshot.ts';

const MOST = { combinations: 20_000, problems: 10 };

type Described = Pick<
  TableDetail,
  'contract' | 'contractSavedAt' | 'contractProblems' | 'rules' | 'upstream' | 'downstream'
>;

function described(snapshot: Snapshot, { graph }: Lineage, name: string): Described {
  const { contract, declaration, privacy, checks } = snapshot.tablesByName.get(name) ?? {};
  const shown = contract && privacy?.contract(contract);
  const file =
    declaration && !declaration.isFallback ? statSync(declaration.file, { throwIfNoEntry: false }) : undefined;
  const link = (step: { name: string }) => ({ name: step.name, asset: snapshot.assetsByName.has(step.name) });
  return {
    contract: shown ?? null,
    contractSavedAt: file?.mtime.toISOString() ?? null,
    contractProblems: privacy?.marks.problems.slice(0, MOST.problems).map((one) => snapshot.policy.problem(one)) ?? [],
    rules: shown ? rulesOf(shown, checks) : [],
    upstream: graph.upstream([name], 1).map(link),
    downstream: graph.downstream([name], 1).map(link),
  };
}

export async function detailOf(snapshot: Snapshot, lineage: Lineage, entry: Entry): Promise<AssetDetail> {
  const { privacy, contract } = snapshot.tableOf(entry);
  const survey = snapshot.surveyOf(entry);
  const index = fileIndexOf(survey);
  const [{ dimensions, combinations }, files] = [await index.coverage(), await index.all()];
  return {
    ...snapshot.assetOf(entry),
    ...described(snapshot, lineage, entry.name),
    hasCommits: tableFormatOf(entry).commits !== undefined,
    location: snapshot.catalog.locationOf(entry),
    deletedRows: sum(files, ({ deletes }) => deletes?.rows ?? 0),
    notServed: (await whyNotServed(entry, snapshot.policy)) ?? null,
    versions: await versionsOf(snapshot.catalog.workspace, entry, privacy),
    findings: survey.findings,
    failed: failedFiles(survey).map(({ path, reason }) => ({ path, reason })),
    combinations: { dimensions, values: combinations.slice(0, MOST.combinations), total: combinations.length },
    partitions: partitionsOf(survey, files),
    series: privacy.hidesPaths ? null : seriesOf(entry.name, survey, files, contract, Date.now()),
    fileBytes: spreadOf(files, ({ bytes }) => bytes),
    advice: shownAdvice(snapshot, entry),
  };
}

/** What is known of a table without an entry: a reference table, a union, or one outside the catalog. */
export function tableDetailOf(snapshot: Snapshot, lineage: Lineage, { name, kind, owner }: LineageNode): TableDetail {
  const { contract, privacy, checks, entry } = snapshot.tablesByName.get(name) ?? {};
  return {
    name,
    kind: kind === 'job' ? 'external' : kind,
    owner,
    checks: checks ? tallyOf(checks) : null,
    freshness: contract ? freshnessOf(contract, entry?.name ?? null, checks ?? []) : null,
    personal: privacy?.marks.personal ?? [],
    withheld: contract?.fields.flatMap((field) => (privacy?.withholds(field.name) ? field.name : [])) ?? [],
    ...described(snapshot, lineage, name),
  };
}
