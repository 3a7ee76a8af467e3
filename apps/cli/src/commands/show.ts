import type { DimensionSummary } from '@cadastre/catalog/entry';
import type { Field } from '@cadastre/contract/contract';
import { noticesOf } from '@cadastre/contract/notices';
import { columnsText, promisesOf, ruleLines, targetText } from '@cadastre/contract/table-rules';
import { valueText } from '@cadastre/contract/values';
import { changesText } from '@cadastre/contract/version-text';
import { byteSize, count, sameName } from '@cadastre/core/text';
import { keyText } from '@cadastre/cost/key';
import type { ShownAsset, ShowOptions } from '@cadastre/operations/catalog/show';
import type { Block } from '@cadastre/output/document';
import { standingText } from '../asset-report.ts';
import { titled } from '../change-report.ts';
import { command } from '../command.ts';
import { type Common, report } from '../io.ts';

const MOST_VALUES = 8;

function coverageText({ dimension, count: total, values }: DimensionSummary): string {
  if (values.length === 0) return `${dimension}: ${count(total, 'value')}`;
  const texts = values.map(valueText);
  return `${dimension}: ${total > MOST_VALUES ? `${count(total, 'value')}, ${texts[0]} to ${texts.at(-1)}` : texts.join(', ')}`;
}

function promisesText(field: Field | undefined): string {
  return field ? [...promisesOf(field), ...(field.is_pii ? ['personal'] : [])].join(', ') : 'not in it';
}

function usage({ snippets, notServed }: ShownAsset): Block[] {
  if (!snippets) return titled('From other tools', notServed ? [notServed] : []);
  return [
    ...titled('From Python, while "cadastre serve" runs', snippets.python.split('\n').filter(Boolean)),
    ...titled('From DuckDB, after those lines', [snippets.duckdb]),
    ...titled('From Trino', [snippets.trino]),
  ];
}

export const show = command('show', "Show an asset's columns, contract, coverage and findings", [
  'show orders',
  'show orders --files',
])
  .argument('<asset>', 'the name of the asset')
  .option('--files', "also list the asset's files; with --json, each column's minimum and maximum in them too")
  .withServerOption()
  .runs(async (cadastre, name: string, options: Common & ShowOptions) => {
    const asset = await cadastre.show(name, options);
    const { findings, failed, fileList, refused, behind = [], versions = [] } = asset;
    const contract = asset.contract ?? undefined;
    const fieldOf = (column: string) => contract?.fields.find((field) => sameName(field.name, column));
    const isDescribed = contract !== undefined || asset.columns.some(({ description }) => description);

    const facts = Object.entries({
      Description: contract?.description ?? asset.description,
      Owner: contract?.owner ?? asset.owner ?? 'none; set one with "cadastre scan --owner"',
      Contact: contract?.contact,
      Status: contract?.status,
      Tags: contract?.tags?.join(', '),
      Class: contract?.classification,
      Freshness: contract?.freshness && `within ${count(contract.freshness.sla_minutes, 'minute')}`,
      Subject: asset.subject !== asset.name && asset.subject,
      Package: asset.package && `${asset.package.name}@${asset.package.version}`,
      Inputs: asset.inputs
        .map((input) => (asset.uses?.[input] ? `${input} (${asset.uses[input].join(', ')})` : input))
        .join(', '),
      Behind: behind.length > 0 && `${behind.join(', ')} changed since this was made; publish it again`,
      Location: asset.location,
      Key: !refused && keyText(asset.partitionKey),
      Size:
        asset.rows !== null &&
        `${count(asset.rows, 'row')} in ${count(asset.files, `${asset.format} file`)}, ${byteSize(asset.bytes)}`,
      Verified: standingText(asset),
      [refused ? 'Refused' : 'Error']: asset.error,
    });
    report(options, asset, () => [
      { heading: asset.name },
      { items: facts.flatMap(([label, text]) => (text ? `${label.padEnd(12)} ${text}` : [])) },
      refused
        ? ''
        : {
            head: ['Column', 'Type', ...(contract ? ['Contract'] : []), ...(isDescribed ? ['Description'] : [])],
            rows: asset.columns.map(({ name, type, description }) => [
              name,
              type,
              ...(contract ? [promisesText(fieldOf(name))] : []),
              fieldOf(name)?.description ?? description,
            ]),
          },
      ...titled(
        'Relationships',
        (contract?.relationships ?? []).map(
          (one) => `${columnsText(one.source_column)} -> ${targetText(one)} (${one.relationship_type})`,
        ),
      ),
      ...titled('Rules', contract ? ruleLines(contract) : []),
      ...titled('Notices', noticesOf(asset.name, asset.contract, asset.deprecated, new Date())),
      ...titled('Coverage', asset.coverage.map(coverageText)),
      ...titled(
        'Findings',
        findings.flatMap(({ code, message }) => (code === 'unread-files' ? [] : message)),
      ),
      ...titled(
        'Files that cannot be read, so that queries that need them are refused',
        (refused && new Set(failed.map(({ reason }) => reason)).size === 1 ? [] : failed).map(
          ({ path, reason }) => `${path}: ${reason}`,
        ),
      ),
      versions.length
        ? {
            head: ['Version', 'Published', 'Rows', 'What changed'],
            rows: versions.map(({ number, current, releases, publishedAt, rows, changes }) => [
              [number, current ? '(current)' : [], releases.map((release) => `v${release}`)].flat().join(' '),
              `${publishedAt.slice(0, 16).replace('T', ' ')} UTC`,
              rows,
              changesText(changes),
            ]),
          }
        : '',
      ...(refused ? [] : usage(asset)),
      fileList && !refused
        ? { head: ['File', 'Rows', 'Bytes'], rows: fileList.map(({ path, rows, bytes }) => [path, rows, bytes]) }
        : '',
    ]);
  });
