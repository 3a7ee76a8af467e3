import { changedInputs } from '@cadastre/catalog/products/behind';
import { packageFindings } from '@cadastre/catalog/products/findings';
import { type ShownVersion, versionsOf } from '@cadastre/catalog/products/versions';
import { standings } from '@cadastre/catalog/state/verifications';
import type { Contract } from '@cadastre/contract/contract';
import { type Finding, failedFiles } from '@cadastre/contract/survey';
import { fileIndexOf } from '@cadastre/cost/file-index';
import { whyNotServed } from '@cadastre/iceberg/check';
import { type Snippets, snippetsFor } from '@cadastre/iceberg/snippets';
import { fileOf } from '@cadastre/views/asset-file';
import { assetJson } from '@cadastre/views/asset-json';
import type { AssetFile } from '@cadastre/views/schemas/assets';
import { readConfig } from '@cadastre/workspace/config';
import type { ServerSettings } from '@cadastre/workspace/settings/server';
import type { Context } from '../context.ts';
import { reportPolicy } from '../privacy.ts';
import { askServer, listFromServer } from '../remote/requests.ts';
import type { ListedAsset } from './list.ts';

export interface ShowOptions {
  /** Also list its files, with their bounds. */
  readonly files?: boolean;
}

export interface ShownAsset extends ListedAsset {
  readonly location: string;
  readonly contract: Contract | null;
  readonly findings: readonly Finding[];
  /** Files that cannot be read. The other figures leave them out, and whatever needs their rows is refused. */
  readonly failed: readonly { readonly path: string; readonly reason: string }[];
  /** The inputs that have changed since it was made. */
  readonly behind: readonly string[];
  /** Of a product that is published from here, newest first. */
  readonly versions: readonly ShownVersion[];
  /** Code that reads it through the server's Iceberg catalog. Null if it is not served there. */
  readonly snippets: Snippets | null;
  /** Why it is not. */
  readonly notServed: string | null;
  readonly fileList?: readonly AssetFile[];
}

/** Where `serve` can be reached, as far as the settings tell. */
function serverUrl({ url, host, port, tls }: ServerSettings): string {
  const name = ['0.0.0.0', '::'].includes(host) ? 'localhost' : host.includes(':') ? `[${host}]` : host;
  return url ?? `${tls ? 'https' : 'http'}://${name}:${port}`;
}

const usageOf = (name: string, url: string, notServed: string | null = null) => ({
  snippets: notServed === null ? snippetsFor(name, url) : null,
  notServed,
});

export async function show(context: Context, name: string, { files }: ShowOptions = {}): Promise<ShownAsset> {
  if (context.server) {
    const detail = await askServer<ShownAsset>(context, 'asset', { name });
    const asset = { ...detail, ...usageOf(detail.name, context.server, detail.notServed) };
    return files ? { ...asset, fileList: await listFromServer(context, 'asset/files', { name }) } : asset;
  }
  const catalog = await context.catalog();
  const entry = catalog.require(name);
  const policy = await reportPolicy(context, catalog);
  const [privacy, contract] = [policy.asset(entry), policy.contracts.of(entry)?.contract];
  const survey = privacy.survey(catalog.surveyOf(entry));
  const records = files && (await fileIndexOf(survey).all());
  return {
    ...assetJson(privacy.entry(entry)),
    ...standings(catalog.workspace)(entry),
    location: catalog.locationOf(entry),
    contract: contract ? privacy.contract(contract) : null,
    findings: [
      ...survey.findings,
      ...packageFindings(catalog).flatMap(({ asset, reason }): Finding[] =>
        asset === entry.name && !entry.packageFault ? [{ code: 'package', message: reason }] : [],
      ),
    ],
    failed: failedFiles(survey).map(({ path, reason }) => ({ path, reason })),
    behind: changedInputs(catalog)(entry),
    versions: await versionsOf(catalog.workspace, entry, privacy),
    ...usageOf(entry.name, serverUrl(readConfig(catalog.workspace).server), await whyNotServed(entry, policy)),
    ...(records && { fileList: records.map((file) => fileOf(survey, file)) }),
  };
}
