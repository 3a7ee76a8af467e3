import type { Catalog } from '@cadastre/catalog/catalog';
import type { Entry } from '@cadastre/catalog/entry';
import type { PrivacyPolicy } from '@cadastre/catalog/privacy/policy';
import { WithheldError } from '@cadastre/catalog/privacy/text';
import { type AssetOrUnion, unionMember } from '@cadastre/catalog/unions';
import { ASSET_FORMATS } from '@cadastre/contract/survey';
import { distinct } from '@cadastre/core/collections';
import { compareText, fold } from '@cadastre/core/text';
import { readConfig } from '@cadastre/workspace/config';
import { InexpressibleError, USE_SQL } from './refusal.ts';

const isParquet = ({ format }: Entry): boolean => ASSET_FORMATS[format].file === 'parquet';

/** The names of the assets and unions that have only Parquet files, in order. */
export function tableNames(catalog: Catalog): string[] {
  const unions = Object.entries(readConfig(catalog.workspace).unions).filter(([, members]) =>
    members.every((member) => unionMember(catalog, member).found.every(isParquet)),
  );
  const assets = catalog.entries.filter((entry) => isParquet(entry) && !entry.refused);
  return distinct([...assets.map(({ name }) => name), ...unions.map(([name]) => name)], fold).sort(compareText);
}

/** Refuses a table for what its entries and contracts already show. */
export function refuseByEntries({ name, entries, asset }: AssetOrUnion, policy: PrivacyPolicy): void {
  for (const entry of entries) {
    const whose = asset ? 'its' : `${entry.name}'s`;
    const { hidesPaths, marks } = policy.asset(entry);
    if (hidesPaths) {
      const cause = marks.problems.length
        ? `${whose} contract has a mistake, so its paths may hold personal data. Run "cadastre validate"`
        : `${whose} paths hold personal data. Give it another key with "cadastre repartition"`;
      throw new WithheldError(`${name} is not served as an Iceberg table: ${cause}.`);
    }
    if (!isParquet(entry) && !entry.refused) {
      const fix = `${USE_SQL}, or write it as Parquet with "cadastre repartition"`;
      throw new InexpressibleError(
        `${whose} files are ${entry.format.toUpperCase()}, which Iceberg cannot read. ${fix}`,
      );
    }
  }
}

/** Gives a refusal the name of its table. */
export function named(name: string, error: unknown): unknown {
  return error instanceof InexpressibleError
    ? new InexpressibleError(`${name} is not served as an Iceberg table: ${error.message}.`)
    : error;
}
