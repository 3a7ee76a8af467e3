import type { DimensionSummary } from '@cadastre/catalog/entry';
import { findColumn } from '@cadastre/contract/columns';
import { valueText } from '@cadastre/contract/values';
import { byteSize, count } from '@cadastre/core/text';
import { assetJson, keyText, standingText } from '../asset-report.ts';
import { titled } from '../change-report.ts';
import { command } from '../command.ts';
import { type Common, openCatalog, report } from '../io.ts';

const MOST_VALUES = 8;

function coverageText({ dimension, count: total, values }: DimensionSummary): string {
  const texts = values.map(valueText);
  return `${dimension}: ${total > MOST_VALUES ? `${count(total, 'value')}, ${texts[0]} to ${texts.at(-1)}` : texts.join(', ')}`;
}

export const show = command('show', "Show an asset's columns, coverage and findings", [
  'show orders',
  'show orders --files',
])
  .argument('<asset>')
  .option('--files', 'also list its files, with --json their bounds too')
  .action(async (name: string, options: Common & { files?: boolean }) => {
    const [catalog, { standings }] = await Promise.all([openCatalog(), import('@cadastre/catalog/verifications')]);
    const entry = catalog.require(name);
    const { findings, rejected, files, schemas } = catalog.surveyOf(entry);
    const asset = { ...assetJson(entry), ...standings(catalog.workspace)(entry), location: catalog.locationOf(entry) };
    const failed = rejected.filter(({ outcome }) => outcome === 'failed').map(({ path, reason }) => ({ path, reason }));
    const fileList = (options.files ? files : undefined)?.map(({ path, bytes, rows, partition, schema, stats }) => ({
      path,
      bytes,
      rows,
      partition: Object.fromEntries(entry.partitionKey.map((column, i) => [column, partition[i]])),
      bounds: schemas[schema]?.columns.flatMap(({ name: column }, i) => {
        const [min, max, nulls] = stats[i] ?? [];
        return stats[i] ? { column, min, max, nulls } : [];
      }),
    }));

    const facts = Object.entries({
      Description: asset.description,
      Owner: asset.owner ?? 'none; set one with "cadastre scan --owner"',
      Subject: asset.subject !== asset.name && asset.subject,
      Package: asset.package && `${asset.package.name}@${asset.package.version}`,
      Inputs: asset.inputs.join(', '),
      Location: asset.location,
      Key: keyText(asset.partitionKey),
      Size: `${count(asset.rows, 'row')} in ${count(asset.files, `${asset.format} file`)}, ${byteSize(asset.bytes)}`,
      Verified: standingText(asset),
      Error: asset.error,
    });
    const described = entry.declared?.some(({ description }) => description);
    report(options, { ...asset, findings, failed, fileList }, () => [
      { heading: asset.name },
      { items: facts.flatMap(([label, text]) => (text ? `${label.padEnd(12)} ${text}` : [])) },
      {
        head: ['Column', 'Type', ...(described ? ['Description'] : [])],
        rows: asset.columns.map(({ name, type }) => [name, type, findColumn(entry.declared ?? [], name)?.description]),
      },
      ...titled('Coverage', asset.coverage.map(coverageText)),
      ...titled(
        'Findings',
        findings.map(({ message }) => message),
      ),
      ...titled(
        'Files left out',
        failed.map(({ path, reason }) => `${path}: ${reason}`),
      ),
      fileList
        ? { head: ['File', 'Rows', 'Bytes'], rows: fileList.map(({ path, rows, bytes }) => [path, rows, bytes]) }
        : '',
    ]);
  });
