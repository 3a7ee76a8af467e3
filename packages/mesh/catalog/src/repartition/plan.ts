import { namesOf } from '@cadastre/contract/columns';
import { at } from '@cadastre/core/collections';
import { InputError } from '@cadastre/core/errors';
import { count, grouped, sameName } from '@cadastre/core/text';
import { fileIndexOf } from '@cadastre/cost/file-index';
import { isWritable, type KeyColumn, keyNamed } from '@cadastre/cost/key';
import { fileLayoutOf, filesOfPartition, type LayoutSpec, specOf, type TableLayout } from '@cadastre/cost/layout';
import { LAYOUT_FLAGS } from '@cadastre/cost/layout-text';
import { type FileSizes, sizesOf } from '@cadastre/cost/payoff';
import { keyOf } from '@cadastre/cost/prune';
import { columnsOfTerm } from '@cadastre/cost/row-order';
import { stemOf } from '@cadastre/lake/files/formats';
import { type Engine, engineFailure } from '@cadastre/lake/query/engine';
import { groupsOf } from '@cadastre/lake/query/groups';
import { withKey } from '@cadastre/lake/query/key-sql';
import { relationOf } from '@cadastre/lake/query/relation';
import type { Surveyed } from '@cadastre/lake/survey/survey-path';
import { formatsOf } from '@cadastre/lake/tables/formats';
import { MAX_COMBINATIONS } from '@cadastre/lake/write/stage';
import { refuseTooManyFiles } from '@cadastre/lake/write/write';
import { isCatalogUrl, openStorage, parentOf } from '@cadastre/storage/schemes';
import { isWithin, joinPath, shortPath } from '@cadastre/system/paths';
import { readConfig } from '@cadastre/workspace/config';
import { type Catalog, tableFormatOf } from '../catalog.ts';
import { describerOf } from '../contracts/descriptions.ts';
import type { Entry } from '../entry.ts';
import type { TablePrivacy } from '../privacy/table.ts';
import { type Handover, handoverOf } from './handover.ts';

export interface LayoutFacts extends FileSizes, LayoutSpec {
  readonly location: string | null;
}

export interface RepartitionPlan extends Pick<Handover, 'product'> {
  readonly asset: string;
  readonly rows: number;
  readonly bytes: number;
  readonly from: LayoutFacts;
  readonly to: LayoutFacts;
  readonly warnings: readonly string[];
}

function checkedKey(privacy: TablePrivacy, { survey }: Surveyed, names: readonly string[] | undefined): KeyColumn[] {
  const key = names ? keyNamed(survey.columns, names) : keyOf(survey).filter(isWritable);
  if ('problem' in key) throw new InputError(`--key: ${key.problem}`);
  const personal = key.find(
    ({ name, derived }) => typeof derived?.transform !== 'number' && privacy.isPersonal(derived?.source.name ?? name),
  );
  if (personal)
    throw new InputError(`--key: ${personal.name} is personal data, and would appear in paths. Use a hash bucket.`);
  return key;
}

/** With no key, the asset keeps its own. */
export function checkedLayout(privacy: TablePrivacy, table: Surveyed, spec: Partial<LayoutSpec>): TableLayout {
  const key = checkedKey(privacy, table, spec.key);
  const files = fileLayoutOf(table.survey.columns, key, spec);
  if (!('problems' in files)) return { key, ...files };
  const { path, message } = at(files.problems, 0);
  throw new InputError(`--${LAYOUT_FLAGS[path[0] as keyof LayoutSpec]}: ${message}`);
}

const isTaken = async (location: string): Promise<boolean> => (await openStorage(location)).exists();

/** Beside the old files, under a name that nothing has. */
async function targetOf(catalog: Catalog, entry: Entry, layout: TableLayout, given: string | undefined) {
  const old = catalog.locationOf(entry);
  if (given !== undefined) {
    const target = catalog.workspace.absolute(given);
    const host = catalog.entries.find((other) => isWithin(target, catalog.locationOf(other)));
    if (host) throw new InputError(`--to ${given} is inside the asset ${host.name}. Give a place outside it.`);
    if (await isTaken(target)) throw new InputError(`--to ${given} is already there. Give a place that is not.`);
    return target;
  }
  const parent = parentOf(old);
  if (!parent || old === catalog.workspace.absolute('.'))
    throw new InputError(`There is no place beside ${shortPath(old)}. Give one with --to.`);
  const by = layout.key.length > 0 ? layout.key : (layout.orderBy ?? []).flatMap(columnsOfTerm);
  const words = namesOf(by).map((column) => column.replace(/[^\p{L}\p{N}]+/gu, '_').replace(/_$/, ''));
  const base = joinPath(
    parent.folder,
    `${stemOf(parent.name).replace(/\.by-[^.]*$|\*$/, '') || 'table'}.by-${words.join('-').slice(0, 60) || 'none'}`,
  );
  let target = base;
  for (let copy = 2; await isTaken(target); copy++) target = `${base}-${copy}`;
  return target;
}

function refuseUnfit({ workspace }: Catalog, { name, origin }: Entry, { survey }: Surveyed): void {
  if (isCatalogUrl(origin.source))
    throw new InputError(
      `${name} belongs to the Iceberg catalog at ${origin.source}. Change its partition spec there.`,
    );
  if (survey.rows === 0) throw new InputError(`${name} has no rows, so there is nothing to write.`);
  const { lakes } = readConfig(workspace);
  const hasMoved = lakes.some((lake) => lake.path !== origin.source && sameName(lake.name ?? '', name));
  if (origin.kind === 'lake' && (hasMoved || !lakes.some(({ path }) => path === origin.source)))
    throw new InputError(`cadastre.yaml no longer has ${name} where the catalog does. Run "cadastre refresh" first.`);
}

/** An entity file that names its table by a path would lose it in the move, and with it what is personal data. */
async function refuseOrphaning(catalog: Catalog, entry: Entry, target: string): Promise<void> {
  if (!entry.entity) return;
  const { workspace, entries } = catalog;
  const moved = {
    ...entry,
    origin: { kind: 'lake', source: workspace.relative(target), path: '', loose: false },
  } as const;
  const describer = await describerOf(workspace, readConfig(workspace).entities);
  if (describer(entries.map((other) => (other === entry ? moved : other)))(moved).entity) return;
  throw new InputError(
    `The entity ${entry.entity.name} would lose its table. In its file, write "table: ${entry.name}".`,
  );
}

export async function planOf(
  engine: Engine,
  catalog: Catalog,
  entry: Entry,
  current: Surveyed,
  layout: TableLayout,
  to: string | undefined,
): Promise<RepartitionPlan> {
  refuseUnfit(catalog, entry, current);
  const [{ survey }, { name, origin }, { key }] = [current, entry, layout];
  const groups = await groupsOf(
    engine,
    withKey(await relationOf(engine, current), key),
    key,
    MAX_COMBINATIONS + 1,
  ).catch((error) => {
    throw engineFailure(error, `${name} cannot be read`);
  });
  if (groups.length > MAX_COMBINATIONS) {
    throw new InputError(
      `--key: ${namesOf(key).join(', ')} would make over ${grouped(MAX_COMBINATIONS)} files, which is the limit. ` +
        'Use a coarser key, such as month(time) or bucket64(column).',
    );
  }
  refuseTooManyFiles(groups, layout);
  const tableFormat = tableFormatOf({ origin, format: survey.format });
  const location = tableFormat.isRewritable ? await targetOf(catalog, entry, layout, to) : null;
  if (location) await refuseOrphaning(catalog, entry, location);
  const skipped = survey.rejected.length;
  return {
    asset: name,
    rows: survey.rows,
    bytes: survey.bytes,
    from: {
      key: survey.partitionKey,
      location: catalog.locationOf(entry),
      ...sizesOf(await fileIndexOf(survey).all()),
    },
    to: {
      ...specOf(layout),
      location,
      ...sizesOf(groups.flatMap(({ rows }) => filesOfPartition(rows, layout).map((part) => ({ rows: part })))),
    },
    product: (await handoverOf(catalog, entry, current, layout)).product,
    warnings: [
      tableFormat.rewriteWarning,
      formatsOf(survey).file.rewriteWarning,
      skipped > 0 && `${count(skipped, 'file')} in the old folder, which the asset leaves out, will not be copied.`,
    ].filter((warning) => typeof warning === 'string'),
  };
}
