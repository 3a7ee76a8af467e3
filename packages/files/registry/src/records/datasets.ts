import { type Metadata, merged } from '@cadastre/core/json';
import { type Access, binds, flagDenial, refuse } from '../access.ts';
import type { Datasets } from '../api.ts';
import { defined, schemas, validated } from '../checks/inputs.ts';
import type { Context } from '../context.ts';
import { RegistryError, refuseAny } from '../errors.ts';
import { type Dataset, didOf } from '../model.ts';
import { limitOf, pageOf, placeOf } from '../pages.ts';
import { unknownDataset } from '../query/resolve.ts';
import { asProblems, categoryViolations, requirementViolations } from '../rules.ts';
import { type Change, now, type View } from '../store/change.ts';
import {
  addDatasets,
  addMembers,
  type DatasetRow,
  datasetsWhere,
  findDataset,
  publicDataset,
  removeDataset,
  removeMembers,
  saveDataset,
  withRelatives,
} from '../store/dataset-rows.ts';
import { isOwnAncestor, reachable } from '../store/links.ts';
import { eachPart, inParts, type Selected, select, signalOf } from './selection.ts';

export const NEW_DATASET = {
  description: null,
  frozen: false,
  monotonic: false,
  metadata: {},
  file_meta_requirements: {},
  file_count: 0,
  updated_by: null,
  updated_timestamp: null,
};

async function existing(view: View, did: string, find = findDataset): Promise<DatasetRow> {
  const dataset = await find(view, validated(schemas.text, did, 'dataset'));
  if (dataset) return dataset;
  throw new RegistryError('not_found', await unknownDataset(view, did));
}

/** A dataset that the caller owns, and whose flags allow the action. */
export async function ownedDataset(
  view: View,
  access: Access,
  did: string,
  action?: 'add' | 'take',
  find = findDataset,
): Promise<DatasetRow> {
  const dataset = await existing(view, did, find);
  access.inNamespace(dataset.namespace);
  if (action) refuse(flagDenial(dataset, action));
  return dataset;
}

function checkMetadata({ definitions }: Change, dataset: Dataset, changed: Metadata = {}): void {
  const violations = categoryViolations(definitions, dataset.metadata, new Set(Object.keys(changed)), false);
  refuseAny(violations.map((violation) => ({ index: 0, reason: 'rules', did: didOf(dataset), ...violation })));
}

async function checkRequirements(
  change: Change,
  dataset: Dataset,
  numbers: readonly number[],
  indexOf: (no: number) => number,
): Promise<void> {
  if (Object.keys(dataset.file_meta_requirements).length === 0) return;
  await eachPart(change, numbers, async (files, problems) => {
    for (const file of files)
      problems.push(...asProblems(requirementViolations(dataset, file.metadata), indexOf(file.no), file));
  });
}

async function addSelected(change: Change, dataset: DatasetRow, { numbers, indexOf }: Selected): Promise<number> {
  await checkRequirements(change, dataset, numbers, indexOf);
  let added = 0;
  for (const part of inParts(numbers)) {
    const held = new Set(
      await change.column(
        (s) => `SELECT file FROM members WHERE dataset = ${dataset.id} AND ${s.among('file', part, 'INTEGER')}`,
      ),
    );
    const others = part.filter((no) => !held.has(no));
    const files = await change.rows<[number, number, boolean]>(
      (s) => `SELECT no, size, retired FROM files WHERE ${s.among('no', others, 'INTEGER')}`,
    );
    await addMembers(
      change,
      files.map(([no, size, retired]) => [dataset.id, { no, size, retired }]),
    );
    added += files.length;
  }
  return added;
}

/** Tells whether it is new. */
export async function linkSubset(change: Change, parent: DatasetRow, child: DatasetRow): Promise<boolean> {
  if ((await change.rows(() => `SELECT 1 FROM subsets WHERE parent = ${parent.id} AND child = ${child.id}`)).length)
    return false;
  await change.transaction.insert('subsets', [[parent.id, child.id]]);
  if (!(await isOwnAncestor(change, 'subsets', child.id))) return true;
  throw new RegistryError(
    'conflict',
    `${didOf(child)} cannot be a subset of ${didOf(parent)}: that would make a cycle.`,
  );
}

export function datasetsOf(context: Context): Datasets {
  return {
    async list(options = {}) {
      const [limit, after, namespace] = [
        limitOf(options),
        placeOf(options) ?? '',
        validated(schemas.text.optional(), options.namespace, 'namespace'),
      ];
      const found = await context.read((view) =>
        datasetsWhere(
          view,
          (s) =>
            `did > ${s.bind(after)} AND ${namespace === undefined ? 'true' : s.among('namespace', [namespace])} ORDER BY did LIMIT ${limit + 1}`,
        ),
      );
      return pageOf(found.map(publicDataset), limit, didOf);
    },

    get: (did) =>
      context.read(async (view) => {
        const dataset = await findDataset(view, validated(schemas.text, did, 'dataset'));
        return dataset && (await withRelatives(view, [dataset]))[0];
      }),

    counts: (did) =>
      context.read(async (view) => {
        const { id, file_count } = await existing(view, did);
        const sets = [
          `SELECT 1 FROM members WHERE dataset = ${id} AND file IN (SELECT no FROM files WHERE retired)`,
          ...['child', 'parent'].map((own) => `SELECT 1 FROM subsets WHERE ${own} = ${id}`),
          ...(['parent', 'child'] as const).map((toward) => reachable('subsets', toward, `SELECT ${id} AS no`)),
        ];
        const [counts = []] = await view.rows<number[]>(
          () => `SELECT ${sets.map((set) => `(SELECT count(*) FROM (${set}) found)`)}`,
        );
        const [retired = 0, parents = 0, children = 0, ancestors = 0, descendants = 0] = counts;
        return { files: file_count - retired, parents, children, ancestors, descendants };
      }),

    create: (input, files) =>
      context.write(async (change, access) => {
        const { namespace, name, ...fields } = validated(schemas.dataset, input, 'dataset');
        const dataset = {
          namespace,
          name,
          ...NEW_DATASET,
          ...defined(fields),
          creator: access.user,
          created_timestamp: now(),
        };
        access.inNamespace(namespace);
        if (await findDataset(change, didOf(dataset)))
          throw new RegistryError('exists', `The dataset ${didOf(dataset)} exists already.`);
        checkMetadata(change, dataset, dataset.metadata);
        const selected = files && (await select(context, change, files));
        const [row] = await addDatasets(change, [dataset]);
        const file_count = selected ? await addSelected(change, row as DatasetRow, selected) : 0;
        await change.audit('datasets.create', didOf(dataset), { ...selected?.details, count: file_count });
        return { ...dataset, file_count };
      }, signalOf(files)),

    update: (did, input) =>
      context.write(async (change, access) => {
        const edit = defined(validated(schemas.datasetChange, input, 'change'));
        const { metadata, unset, replace, ...fields } = edit;
        const before = await ownedDataset(change, access, did);
        const kept = replace && metadata ? {} : before.metadata;
        const dataset = {
          ...before,
          ...fields,
          metadata: merged(kept, metadata ?? {}, unset),
          updated_by: access.user,
          updated_timestamp: now(),
        };
        checkMetadata(change, dataset, metadata);
        if (fields.file_meta_requirements) {
          const members = await change.column<number>(() => `SELECT file FROM members WHERE dataset = ${dataset.id}`);
          await checkRequirements(change, dataset, members, () => 0);
        }
        await saveDataset(change, dataset);
        await change.audit('datasets.update', did, {
          fields: Object.keys(edit),
          frozen: dataset.frozen,
          monotonic: dataset.monotonic,
        });
        return publicDataset(dataset);
      }),

    remove: (did) =>
      context.write(async (change, access) => {
        const dataset = await ownedDataset(change, access, did, 'take');
        const parents = await datasetsWhere(
          change,
          () => `id IN (SELECT parent FROM subsets WHERE child = ${dataset.id})`,
        );
        for (const parent of parents)
          if (binds(change.definitions, parent, dataset.namespace)) refuse(flagDenial(parent, 'take'));
        await removeDataset(change, dataset);
        await change.audit('datasets.remove', did);
      }),

    addFiles: (did, files) =>
      context
        .write(async (change, access) => {
          const dataset = await ownedDataset(change, access, did, 'add');
          const selected = await select(context, change, files);
          const count = await addSelected(change, dataset, selected);
          await change.audit('datasets.addFiles', did, { ...selected.details, count });
          return count;
        }, signalOf(files))
        .then(context.thenOptimize),

    removeFiles: (did, files) =>
      context.write(async (change, access) => {
        const dataset = await ownedDataset(change, access, did, 'take');
        const { numbers, details } = await select(context, change, files);
        let count = 0;
        for (const part of inParts(numbers)) count += await removeMembers(change, dataset, part);
        await change.audit('datasets.removeFiles', did, { ...details, count });
        return count;
      }, signalOf(files)),

    replaceFiles: (did, files) =>
      context
        .write(async (change, access) => {
          const dataset = await ownedDataset(change, access, did, 'take');
          // The query may read this dataset, so it runs first.
          const selected = await select(context, change, files);
          const kept = new Set(selected.numbers);
          const members = await change.column<number>(() => `SELECT file FROM members WHERE dataset = ${dataset.id}`);
          for (const part of inParts(members.filter((no) => !kept.has(no)))) await removeMembers(change, dataset, part);
          await addSelected(change, dataset, selected);
          await change.audit('datasets.replaceFiles', did, { ...selected.details, count: kept.size });
          return kept.size;
        }, signalOf(files))
        .then(context.thenOptimize),

    addSubset: (did, subset) =>
      context.write(async (change, access) => {
        const isNew = await linkSubset(
          change,
          await ownedDataset(change, access, did, 'add'),
          await existing(change, subset),
        );
        if (isNew) await change.audit('datasets.addSubset', did, { subset });
      }),

    removeSubset: (did, subset) =>
      context.write(async (change, access) => {
        const [parent, child] = [await ownedDataset(change, access, did, 'take'), await existing(change, subset)];
        if (!(await change.run(() => `DELETE FROM subsets WHERE parent = ${parent.id} AND child = ${child.id}`))) {
          throw new RegistryError('not_found', `${subset} is not a direct subset of ${did}.`);
        }
        await change.audit('datasets.removeSubset', did, { subset });
      }),
  };
}
