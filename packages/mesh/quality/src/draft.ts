import { join, resolve } from 'node:path';
import type { Catalog } from '@cadastre/catalog/catalog';
import { Contracts } from '@cadastre/catalog/contracts/contracts';
import { wholeAsset } from '@cadastre/catalog/drift/current';
import type { Entry } from '@cadastre/catalog/entry';
import { columnDescription } from '@cadastre/catalog/entry';
import { PrivacyPolicy } from '@cadastre/catalog/privacy/policy';
import { findColumn } from '@cadastre/contract/columns';
import type { Contract, Field } from '@cadastre/contract/contract';
import { NO_OWNER } from '@cadastre/contract/owner';
import { InputError } from '@cadastre/core/errors';
import { withEngine } from '@cadastre/lake/query/engine';
import { saveFile } from '@cadastre/system/output-file';
import { shortPath } from '@cadastre/system/paths';
import { type EntityText, entityFolder, entityText, fileNameOf, refuseToReplace } from './entity-text.ts';
import { wordsOf } from './personal.ts';
import { isKeyName, profile } from './profile.ts';

export interface DraftOptions {
  readonly owner?: string;
  /** A file, or `-` to write none. By default, a file in the workspace's entities folder. */
  readonly output?: string;
  readonly force?: boolean;
}

export interface Draft extends EntityText {
  readonly file: string | null;
  /** The columns that are marked as personal, for review. */
  readonly personal: readonly string[];
}

/** `order_id` may refer to the `id` of `orders` or `raw_orders`. */
function likelyLinks(catalog: Catalog, own: Entry, fields: readonly Field[]): string[] {
  return fields.flatMap(({ name }) => {
    const thing = isKeyName(name) && wordsOf(name).split(' ').at(-2);
    const names = thing && new RegExp(`\\b(${thing}(e?s)?|${thing.slice(0, -1)}ies)$`);
    const target = names && catalog.entries.find((entry) => entry !== own && names.test(wordsOf(entry.name)));
    const column = target && (findColumn(target.columns, name) ?? findColumn(target.columns, 'id'));
    if (!column) return [];
    const [from, table, to] = [name, target.name, column.name].map((text) =>
      /^\w+$/.test(text) ? text : JSON.stringify(text),
    );
    return `  - { source_column: ${from}, target_table: ${table}, target_column: ${to}, relationship_type: many-to-one }`;
  });
}

const CONFIRM = { path: ['draft'], why: 'give each personal column is_pii: true, and then remove this line' };

/** What data cannot tell, as lines to uncomment. */
function hintsFor(catalog: Catalog, entry: Entry, fields: readonly Field[]): string[] {
  const links = likelyLinks(catalog, entry, fields);
  const hasTimes = fields.some(({ data_type }) => /^(DATE|TIMESTAMP)/.test(data_type));
  return [
    'If rows are only ever added, put table_type: event beside table, and a drop in rows will fail.',
    ...(hasTimes
      ? [
          'To check its age, put freshness_indicator: true on one date or time field, and add:',
          'freshness: { sla_minutes: 1440, severity: warning }',
        ]
      : []),
    ...(links.length ? ['By their names, these may be its relationships:', 'relationships:', ...links] : []),
  ];
}

/** Writes a first entity file for an asset from its data. The file is valid, and its checks pass on that data. */
export async function draftEntity(catalog: Catalog, asset: string, options: DraftOptions = {}): Promise<Draft> {
  const { output, force } = options;
  const entry = catalog.require(asset);
  const contracts = await Contracts.read(catalog, []);
  const existing = contracts.of(entry);
  const usual =
    existing?.spelling === 'entity' ? existing.file : join(entityFolder(catalog.workspace), fileNameOf(entry.name));
  const file = output === '-' ? null : resolve(output ?? usual);
  if (file && !force) refuseToReplace(file);
  if (output === undefined && existing?.spelling === 'odcs')
    throw new InputError(`${shortPath(existing.file)} describes ${entry.name} already. Add --output - to see a draft.`);

  const { personal } = PrivacyPolicy.of(contracts, 'operator').asset(entry).marks;
  const profiles = await withEngine(async (engine) =>
    profile(engine, await wholeAsset(catalog, entry, engine), personal),
  );
  const fields = profiles.map(({ field }) => ({
    ...field,
    description: columnDescription(entry, field.name),
  }));
  const contract: Contract = {
    entity: existing?.outline.entity ?? entry.name,
    description: entry.description,
    owner: options.owner ?? entry.owner ?? NO_OWNER,
    draft: true,
    sources: { lakehouse: { table: entry.name } },
    lineage: { upstream: [...(entry.inputs ?? [])] },
    fields,
  };
  const guesses = profiles.flatMap(({ personal }, i) =>
    personal ? { path: ['fields', i, 'is_pii'], why: personal } : [],
  );
  const written = entityText(contract, [CONFIRM, ...guesses], hintsFor(catalog, entry, fields));
  if (file) saveFile(file, written.text);
  return {
    ...written,
    file: file && shortPath(file),
    personal: fields.flatMap(({ name, is_pii }) => (is_pii ? name : [])),
  };
}
