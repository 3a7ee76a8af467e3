import { type Column, findColumn, indexOfColumn, namesOf } from '@cadastre/contract/columns';
import { tableTypeOf } from '@cadastre/contract/contract';
import { coverageOf } from '@cadastre/contract/coverage';
import type { Change } from '@cadastre/contract/diff/change';
import { newErasures } from '@cadastre/contract/diff/contracts';
import type { Manifest } from '@cadastre/contract/manifest';
import type { FileRecord, InlineSurvey } from '@cadastre/contract/survey';
import { comparerOf, type Value, valueText } from '@cadastre/contract/values';
import { distinct, groupBy, sum } from '@cadastre/core/collections';
import { CadastreError } from '@cadastre/core/errors';
import { count, few, fold } from '@cadastre/core/text';
import { isTime, type KeyColumn, sourceOf } from '@cadastre/cost/key';
import { keyOf } from '@cadastre/cost/prune';
import { withBoundedEngine } from '@cadastre/lake/query/bounded';
import { named } from '@cadastre/lake/query/demand';
import { engineFailure } from '@cadastre/lake/query/engine';
import { groupsOf } from '@cadastre/lake/query/groups';
import { withKey } from '@cadastre/lake/query/key-sql';
import { unionRelation } from '@cadastre/lake/query/union';
import { partsOf, refuseLost, tableOf } from '@cadastre/product/versions/parts';
import { openStorage } from '@cadastre/storage/schemes';

type Combination = readonly Value[];

const idOf = (values: Combination): string => JSON.stringify(values);
const isBucket = ({ derived }: KeyColumn): boolean => typeof derived?.transform === 'number';

/** The columns whose values a manifest records: its dimensions and its key, derived columns included. */
const axesOf = (survey: InlineSurvey): KeyColumn[] =>
  distinct([...coverageOf(survey).dimensions, ...keyOf(survey)], ({ name }) => fold(name));

function combinationsIn(
  survey: InlineSurvey,
  axes: readonly Column[],
  { partition, coverage }: FileRecord,
): Combination[] {
  const valueOn = ({ name }: Column, values: Combination): Value => {
    const position = survey.partitionKey.indexOf(name);
    return (position < 0 ? values[indexOfColumn(coverage?.dimensions ?? [], name)] : partition[position]) ?? null;
  };
  return (coverage?.combinations ?? [[]]).map((values) => axes.map((axis) => valueOn(axis, values)));
}

const recorded = (survey: InlineSurvey, axes: readonly Column[]): Combination[] =>
  distinct(survey.files.flatMap((file) => combinationsIn(survey, axes, file)));

/** The combinations that a version's rows have, read from its files. `undefined` if those cannot be had. */
async function measured(
  manifest: Manifest,
  folder: string | undefined,
  axes: readonly KeyColumn[],
): Promise<Combination[] | undefined> {
  if (folder === undefined) return undefined;
  try {
    const parts = await partsOf(manifest.survey, await openStorage(folder));
    refuseLost(manifest.name, parts, '');
    const needed = named(axes.map((axis) => sourceOf(axis).name));
    return await withBoundedEngine(async (engine) => {
      const rows = withKey(await unionRelation(engine, [tableOf(manifest, parts)], needed), axes);
      const groups = await groupsOf(engine, rows, axes).catch((error) => Promise.reject(engineFailure(error)));
      return groups.map(({ values }) => values);
    });
  } catch (error) {
    if (error instanceof CadastreError) return undefined;
    throw error;
  }
}

/** Whether a combination is older than the newest values that the retention keeps. */
function expiry(
  { contract: { retention } }: Manifest,
  axes: readonly Column[],
  all: readonly Combination[],
): (values: Combination) => boolean {
  const index = retention ? indexOfColumn(axes, retention.column) : -1;
  if (!retention || index < 0) return () => false;
  const values = [...new Set(all.map((one) => one[index] ?? null))].filter((value) => value !== null);
  const expired = new Set<Value | undefined>(
    values.sort(comparerOf(axes[index]?.type ?? '')).slice(0, -retention.last),
  );
  return (one) => expired.has(one[index]);
}

function daysOf({ files, schemas, partitionKey }: InlineSurvey, name: string): string[] {
  const bounds = files.flatMap(({ schema, stats, partition }) =>
    partitionKey.includes(name)
      ? [partition[partitionKey.indexOf(name)]]
      : (stats[indexOfColumn(schemas[schema]?.columns ?? [], name)]?.slice(0, 2) ?? []),
  );
  return bounds.flatMap((bound) => (typeof bound === 'string' ? bound.slice(0, 10) : [])).sort();
}

/** Losses within partitions, which only the bounds and the counts of rows can show. A snapshot promises no history. */
function innerLoss(
  before: Manifest,
  after: Manifest,
  isExpired: (file: FileRecord) => boolean,
  erased: number,
): string | undefined {
  const [type, key] = [tableTypeOf(after.contract), keyOf(before.survey)];
  if (type === 'snapshot') return undefined;
  const periods = key.filter(({ derived }) => typeof derived?.transform === 'string');
  const rowsBy = (files: readonly FileRecord[]) =>
    new Map(
      [...groupBy(files, ({ partition }) => idOf(partition))].map(([id, own]) => [id, sum(own, ({ rows }) => rows)]),
    );
  const [was, is] = [rowsBy(before.survey.files.filter((file) => !isExpired(file))), rowsBy(after.survey.files)];
  const isSameKey = idOf(before.survey.partitionKey) === idOf(after.survey.partitionKey);
  const fewer = isSameKey
    ? sum(was, ([id, rows]) => Math.max(0, rows - (is.get(id) ?? 0)))
    : sum(was.values(), Number) - after.survey.rows;
  if (erased > 0 && fewer <= erased) return undefined;
  // Fewer rows in a month may be a whole day.
  const isCoarse = periods.some(({ derived }) => derived?.transform !== 'day');
  if (fewer > 0 && (isCoarse || type === 'event'))
    return `at least ${count(fewer, 'row')} that it had ${fewer === 1 ? 'is' : 'are'} gone`;
  if (after.contract.retention) return undefined;
  const times = fewer > 0 || type === 'event' ? before.survey.columns.filter(isTime) : periods.map(sourceOf);
  for (const { name } of times) {
    const [old, now] = [daysOf(before.survey, name), daysOf(after.survey, name)];
    const [first = '', last = '', start = first, end = last] = [old[0], old.at(-1), now[0], now.at(-1)];
    if (first && (start > first || end < last))
      return `${name} went from ${first} to ${last}, and now from ${start} to ${end}`;
  }
  return undefined;
}

/**
 * What became of the rows that a version had. It is judged by the old version's dimensions and key, so a new layout hides
 * nothing: where the new manifest does not record those, the files in `folder` are read.
 */
export async function historyChanges(before: Manifest, after: Manifest, folder: string | undefined): Promise<Change[]> {
  const hasFewer = after.survey.rows < before.survey.rows;
  const old = axesOf(before.survey).filter((axis) => hasFewer || !isBucket(axis));
  const shared = old.filter(({ name }) => findColumn(axesOf(after.survey), name));
  const readable = old.filter((axis) => !isBucket(axis) && findColumn(after.survey.columns, sourceOf(axis).name));
  const needsRows = readable.some((axis) => !shared.includes(axis));
  const read = needsRows ? await measured(after, folder, readable) : undefined;
  const views = [
    ...(read ? [{ axes: readable, is: read }] : []),
    ...(read && shared.every((axis) => readable.includes(axis))
      ? []
      : [{ axes: shared, is: recorded(after.survey, shared) }]),
  ];
  const erased = sum(newErasures(before.contract, after.contract), ({ rows }) => rows);
  const expiredFiles = new Set<FileRecord>();
  const changes = views.flatMap(({ axes, is }) => {
    const was = recorded(before.survey, axes);
    const [had, has, isExpired] = [new Set(was.map(idOf)), new Set(is.map(idOf)), expiry(after, axes, [...was, ...is])];
    const isLost = (values: Combination): boolean => !has.has(idOf(values)) && !isExpired(values);
    const filesWhere = (test: (values: Combination) => boolean) =>
      before.survey.files.filter((file) => combinationsIn(before.survey, axes, file).every(test));
    for (const file of filesWhere(isExpired)) expiredFiles.add(file);
    const lost = was.filter(isLost);
    const isErased =
      Math.max(
        lost.length,
        sum(filesWhere(isLost), ({ rows }) => rows),
      ) <= erased;
    const listed = (bump: Change['bump'], kind: string, words: string, all: readonly Combination[]): Change[] => {
      const examples = few(
        all.map((values) => values.map(valueText).join('/')),
        3,
      );
      return all.length
        ? [
            {
              bump,
              kind,
              message: `${words}: ${count(all.length, 'combination')} of ${namesOf(axes).join('/')} (${examples})`,
            },
          ]
        : [];
    };
    return [
      ...(isErased
        ? listed('patch', 'coverage-erased', 'coverage leaves with an erasure', lost)
        : listed('major', 'coverage-lost', 'coverage is lost', lost)),
      ...listed(
        'patch',
        'coverage-expired',
        'old rows leave under the retention',
        was.filter((values) => !has.has(idOf(values)) && isExpired(values)),
      ),
      ...listed(
        'patch',
        'coverage-gained',
        'coverage is gained',
        is.filter((values) => !had.has(idOf(values))),
      ),
    ];
  });
  if (changes.some(({ bump }) => bump === 'major')) return changes;
  const isInDoubt = needsRows && !read && before.survey.rows - after.survey.rows > erased;
  const loss = isInDoubt
    ? 'there are fewer rows under a new layout, and the files are not there to show which are gone'
    : innerLoss(before, after, (file) => expiredFiles.has(file), erased);
  return loss ? [...changes, { bump: 'major', kind: 'coverage-lost', message: `history is lost: ${loss}` }] : changes;
}
