import { isDeepStrictEqual as same } from 'node:util';
import { blankField } from '@cadastre/contract/dbt/fields';
import { NO_OWNER } from '@cadastre/contract/owner';
import { distinct } from '@cadastre/core/collections';
import { fold } from '@cadastre/core/text';
import { standInDescription } from '../entity-text.ts';
import { isMapping } from '../yaml-edit.ts';

type Mapping = Record<string, unknown>;

/** One value in each version of an entity. */
export interface Versions<T = unknown> {
  /** What dbt gave at the last import. */
  readonly base: T;
  /** What the file has now. */
  readonly ours: T;
  /** What dbt gives now. */
  readonly theirs: T;
  /** What people had written before the first import. dbt may agree with it, and never owns it. */
  readonly before?: T;
}

/** A place where both changed. The file's value stays. */
export interface Conflict {
  /** Such as `fields.status.constraints.enum`. */
  readonly path: string;
  /** What dbt has, or `undefined` if it has nothing there any more. */
  readonly theirs: unknown;
}

/** Lists whose items come and go one by one. Any other, such as `enum`, is one value. */
const SETS = /^(fields|tags|relationships|unique_keys|rules|unchecked|lineage\.\w+)$/;
/** Mappings that are as good as empty when they are absent. */
const HOLDERS = /^(sources|lineage|constraints)$/;
/** Keys that make sense only together. */
const UNITS = [
  ['data_type', 'logical_type'],
  ['is_nullable', 'null_expectation'],
  ['min', 'exclusive_min'],
  ['max', 'exclusive_max'],
];

export function itemKey(item: unknown): string {
  if (!isMapping(item)) return fold(String(item));
  const { name, rule, columns, source_column, target_table, target_column } = item;
  return fold(
    String(
      name ??
        rule ??
        columns ??
        (target_table ? `${source_column} → ${target_table}.${target_column}` : JSON.stringify(item)),
    ),
  );
}

const mapping = (value: unknown): Mapping => (isMapping(value) ? value : {});
const items = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

function each<T, R>({ base, ours, theirs, before }: Versions<T>, part: (whole: T | undefined) => R): Versions<R> {
  return { base: part(base), ours: part(ours), theirs: part(theirs), before: part(before) };
}

/** A three-way merge of one entity. */
class Merge {
  readonly conflicts: Conflict[] = [];
  readonly review: string[] = [];

  mappings(versions: Versions, path: readonly string[]): Mapping {
    const all = each(versions, mapping);
    const merged: Mapping = { ...all.ours };
    const done = new Set<string>();
    for (const key of Object.keys({ ...all.theirs, ...all.base })) {
      if (done.has(key)) continue;
      const unit = UNITS.find((keys) => keys.includes(key));
      const pick = (whole: Mapping = {}): unknown => {
        const values = unit?.map((one) => whole[one] ?? undefined);
        return values ? (values.some((one) => one !== undefined) ? values : undefined) : (whole[key] ?? undefined);
      };
      const parts = each(all, pick);
      const value = this.values(parts, [...path, unit?.[0] ?? key], unit && all.theirs[unit[0] ?? key]);
      for (const [i, one] of (unit ?? [key]).entries()) {
        done.add(one);
        if (value === parts.ours) continue;
        merged[one] = unit ? items(value)[i] : value;
        if (merged[one] === undefined) delete merged[one];
      }
    }
    return merged;
  }

  private values(versions: Versions, path: readonly string[], shown = versions.theirs): unknown {
    const { base, ours, theirs, before } = versions;
    if (same(base, theirs) || same(ours, theirs)) return ours;
    const [key = '', name = path.join('.')] = [path.at(-1)];
    if (key === 'is_pii' && ours === true && theirs === undefined) {
      this.review.push(`${path[1]}.is_pii: dbt no longer marks it. Remove the mark if it is not personal`);
      return ours;
    }
    if (SETS.test(name)) return this.sets(versions, path);
    if (HOLDERS.test(key) && path.length !== 2) {
      const merged = this.mappings(versions, path);
      return Object.keys(merged).length > 0 ? merged : undefined;
    }
    if (path.length === 2 && path[0] === 'fields' && ours !== undefined) return this.fields(versions, path);
    if ([base, ours, theirs].every(isMapping)) return this.mappings(versions, path);
    const isPeoples = before !== undefined && same(before, ours);
    if (same(base, ours) && !isPeoples) return theirs;
    if (theirs !== undefined || !isPeoples) this.conflicts.push({ path: name, theirs: shown });
    return ours;
  }

  /** dbt says nothing of a column that it does not list, and nothing is what a blank field says. */
  private fields(versions: Versions, path: readonly string[]): unknown {
    const { name } = mapping(versions.ours);
    const blank = { ...blankField(''), name };
    const [base, theirs] = [versions.base, versions.theirs].map((field) => ({ ...mapping(field ?? blank), name }));
    // A field that dbt did not have is all people's.
    const before = versions.before ?? (versions.base === undefined ? versions.ours : undefined);
    const merged = this.mappings({ base, ours: versions.ours, theirs, before }, path);
    return versions.theirs === undefined && before === undefined && same(merged, blank) ? undefined : merged;
  }

  private sets(versions: Versions, path: readonly string[]): unknown {
    const all = each(versions, (list) => new Map(items(list).map((item) => [itemKey(item), item])));
    const merge = (key: string, ours: unknown): unknown[] => {
      const parts = { ...each(all, (list) => list?.get(key)), ours };
      const value = typeof ours === 'string' && parts.theirs !== undefined ? ours : this.values(parts, [...path, key]);
      return value === undefined ? [] : [value];
    };
    const merged = [
      ...items(versions.ours).flatMap((item) => merge(itemKey(item), item)),
      ...[...all.theirs.keys()].flatMap((key) => (all.ours.has(key) ? [] : merge(key, undefined))),
    ];
    return merged.length > 0 || /^(fields|upstream)$/.test(path.at(-1) ?? '') ? merged : undefined;
  }

  /** Each side's changes are valid alone. This mends what they can break together. */
  mend(merged: Mapping, ours: Mapping): void {
    const fields = items(merged.fields).map((field) => ({ ...mapping(field) }));
    const byName = new Map(fields.map((field) => [itemKey(field), field]));
    const field = (name: unknown): Mapping => {
      const found = byName.get(itemKey(name)) ?? { ...blankField(String(name)) };
      if (!byName.has(itemKey(name))) fields.push(found);
      byName.set(itemKey(name), found);
      return found;
    };
    for (const one of items(merged.relationships)) [mapping(one).source_column].flat().forEach(field);
    for (const key of items(merged.unique_keys)) items(isMapping(key) ? key.columns : key).forEach(field);

    const ourFields = items(ours.fields).map(mapping);
    const indicator = ourFields.find((one) => one.freshness_indicator);
    const indicators = fields.filter((one) => one.freshness_indicator);
    if (merged.freshness && indicators.length !== 1) {
      this.conflicts.push({ path: 'freshness', theirs: indicators.find((one) => one.name !== indicator?.name)?.name });
      for (const one of indicators) delete one.freshness_indicator;
      if (indicator) field(indicator.name).freshness_indicator = true;
      if (ours.freshness) merged.freshness = ours.freshness;
      else delete merged.freshness;
    }
    merged.fields = fields;

    const known = new Set(ourFields.map(itemKey));
    const unseen = fields.filter((one) => !known.has(itemKey(one)) && one.is_pii === undefined);
    if (unseen.length > 0 && merged.draft !== true) {
      merged.draft = true;
      this.review.push('draft: dbt has added columns. Mark those that are personal, and remove this');
    }
    const isStillPersonal = fields.some((one) => one.is_pii) && ours.classification === 'confidential';
    if (isStillPersonal && merged.classification === 'internal') merged.classification = ours.classification;
  }
}

/** What an entity that has no earlier import counts as having had from dbt: only what stands in for missing values. */
export function blankBase({ entity, classification }: Mapping): Mapping {
  return { entity, description: standInDescription(String(entity)), owner: NO_OWNER, classification, draft: true };
}

/** People's file without what `entity draft` fills in for want of a value. */
export function writtenBy(ours: Mapping): Mapping {
  const blank = blankBase(ours);
  return Object.fromEntries(
    Object.entries(ours).filter(([key, value]) => !/^(description|owner)$/.test(key) || value !== blank[key]),
  );
}

/** Applies what dbt changed since the last import to an entity, except where people changed the same thing. */
export function mergeEntity(versions: Versions<Mapping>): Pick<Merge, 'conflicts' | 'review'> & { merged: Mapping } {
  const merge = new Merge();
  const merged = merge.mappings(versions, []);
  merge.mend(merged, versions.ours);
  return { merged, conflicts: distinct(merge.conflicts, ({ path }) => path), review: merge.review };
}
