import type { Entry } from '@cadastre/catalog/entry';
import type { Lineage } from '@cadastre/catalog/lineage/lineage';
import { versionsOf } from '@cadastre/catalog/products/versions';
import { type FileRecord, failedFiles, liveRows, type Survey } from '@cadastre/contract/survey';
import { comparerOf, type Value } from '@cadastre/contract/values';
import { at, groupBy, sum } from '@cadastre/core/collections';
import { fileIndexOf } from '@cadastre/cost/file-index';
import { keyOf } from '@cadastre/cost/prune';
import { whyNotServed } from '@cadastre/iceberg/check';
import type { AssetDetail, AssetFile } from './schemas/assets.ts';
import type { Snapshot } from './snapshot.ts';

const MOST = { combinations: 20_000, partitions: 1_000, problems: 10 };

function partitionsOf(survey: Survey, records: readonly FileRecord[]): AssetDetail['partitions'] {
  const all = [...groupBy(records, ({ partition }) => JSON.stringify(partition)).values()].map((files) => ({
    values: files[0].partition,
    files: files.length,
    rows: sum(files, liveRows),
    bytes: sum(files, ({ bytes }) => bytes),
  }));
  const comparers = keyOf(survey).map(({ type }) => comparerOf(type));
  const inOrder = (a: readonly Value[], b: readonly Value[]): number =>
    comparers.reduce((order, compare, i) => order || compare(a[i] ?? null, b[i] ?? null), 0);
  const largest = all.toSorted((a, b) => b.bytes - a.bytes).slice(0, MOST.partitions);
  return { largest: largest.sort((a, b) => inOrder(a.values, b.values)), total: all.length };
}

export async function detailOf(snapshot: Snapshot, { graph }: Lineage, entry: Entry): Promise<AssetDetail> {
  const privacy = snapshot.privacyOf(entry);
  const survey = snapshot.surveyOf(entry);
  const contract = snapshot.contracts.of(entry)?.contract;
  const index = fileIndexOf(survey);
  const [{ dimensions, combinations }, files] = [await index.coverage(), await index.all()];
  const sizes = Float64Array.from(files, ({ bytes }) => bytes).sort();
  const link = ({ name }: { name: string }) => ({ name, asset: snapshot.assetsByName.has(name) });
  return {
    ...snapshot.assetOf(entry),
    location: snapshot.catalog.locationOf(entry),
    notServed: (await whyNotServed(entry, snapshot.policy)) ?? null,
    contract: contract ? privacy.contract(contract) : null,
    contractProblems: privacy.marks.problems.slice(0, MOST.problems).map((one) => snapshot.policy.problem(one)),
    versions: await versionsOf(snapshot.catalog.workspace, entry, privacy),
    findings: survey.findings,
    failed: failedFiles(survey).map(({ path, reason }) => ({ path, reason })),
    upstream: graph.upstream([entry.name], 1).map(link),
    downstream: graph.downstream([entry.name], 1).map(link),
    combinations: { dimensions, values: combinations.slice(0, MOST.combinations), total: combinations.length },
    partitions: partitionsOf(survey, files),
    fileBytes: sizes.length
      ? { smallest: at(sizes, 0), median: at(sizes, sizes.length >> 1), largest: at(sizes, sizes.length - 1) }
      : null,
  };
}

export function fileOf({ partitionKey, schemas }: Survey, file: FileRecord): AssetFile {
  return {
    path: file.path,
    bytes: file.bytes,
    rows: liveRows(file),
    partition: Object.fromEntries(partitionKey.map((column, i) => [column, file.partition[i] ?? null])),
    bounds: (schemas[file.schema]?.columns ?? []).flatMap(({ name }, i) => {
      const stats = file.stats[i];
      return stats ? { column: name, min: stats[0], max: stats[1], nulls: stats[2] } : [];
    }),
  };
}
