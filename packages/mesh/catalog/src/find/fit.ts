import { findColumn, indexOfColumn, namesOf } from '@cadastre/contract/columns';
import { project } from '@cadastre/contract/coverage';
import type { Coverage, Survey } from '@cadastre/contract/survey';
import { type Value, valueText } from '@cadastre/contract/values';
import { at } from '@cadastre/core/collections';
import { few } from '@cadastre/core/text';
import { fileIndexOf } from '@cadastre/cost/file-index';
import { filterText } from '@cadastre/cost/filter';
import { type Filter, predicateOf } from '@cadastre/cost/predicate';
import { keyTest } from '@cadastre/cost/prune';
import { filesFor } from './holder.ts';
import type { Need } from './needs.ts';
import { periodsOf } from './periods.ts';

/** Gives the combinations of some columns that an asset's rows have, by reading them. */
export type ReadCoverage = (need: Need) => Promise<Coverage>;

/** How an asset meets one need. */
export interface Fit {
  /** For each needed combination, whether it is held, or may be. */
  readonly held: readonly boolean[];
  /** Columns whose values the survey does not have, so that `held` only says what is not ruled out. */
  readonly unknown: readonly string[];
  /** What is missing, in words. */
  readonly lacks: readonly string[];
}

function heldIn(have: Coverage, need: Need): boolean[] {
  const shared = need.dimensions.filter(({ name }) => findColumn(have.dimensions, name));
  const keys = new Set(project(have, shared).combinations.map((values) => JSON.stringify(values)));
  const places = shared.map((dimension) => need.dimensions.indexOf(dimension));
  return need.combinations.map((values) => keys.has(JSON.stringify(places.map((place) => values[place]))));
}

/** The plainest way to say what is missing: whole values of a dimension if there are any, or else combinations. */
function describe(whole: Coverage, need: Need, held: readonly boolean[]): string[] {
  const missing = need.combinations.filter((_, i) => !held[i]);
  if (missing.length === 0) return [];
  const wholly = need.dimensions.flatMap((dimension, i) => {
    if (!findColumn(whole.dimensions, dimension.name)) return [];
    const present = new Set(project(whole, [dimension]).combinations.flat());
    const absent = [...new Set(missing.map((values) => values[i] ?? null))].filter((value) => !present.has(value));
    return absent.length ? `${dimension.name}=${few(absent.map(valueText), 4, ',')}` : [];
  });
  if (wholly.length > 0) return wholly;
  const ranges = need.filters.filter((filter) => !('values' in filter)).map(filterText);
  const text = (values: readonly Value[]): string =>
    [...need.dimensions.map(({ name }, i) => `${name}=${valueText(values[i] ?? null)}`), ...ranges].join(' with ');
  return [few(missing.map(text), 3, '; ') || 'any rows'];
}

/** Coverage with each time replaced by the periods of a need that it lies in. */
function byPeriods(coverage: Coverage, { periods = [] }: Need): Coverage {
  let { combinations } = coverage;
  for (const filter of periods) {
    const place = indexOfColumn(coverage.dimensions, filter.column);
    if (place < 0) continue;
    const { numbersOf } = periodsOf(filter, at(coverage.dimensions, place).type);
    combinations = combinations.flatMap((held) =>
      numbersOf(at(held, place)).map((number) => held.with(place, at(filter.values, number))),
    );
  }
  return { ...coverage, combinations };
}

function passing(coverage: Coverage, filters: readonly Filter[]): Coverage {
  return {
    ...coverage,
    combinations: coverage.combinations.filter(keyTest(coverage.dimensions, predicateOf(filters))),
  };
}

/** Judges an asset against a need from its survey, and by reading its rows where the survey cannot tell and `read` is given. */
export async function fitOf(survey: Survey, need: Need, read?: ReadCoverage): Promise<Fit> {
  const whole = await fileIndexOf(survey).coverage();
  const involved = new Set([...namesOf(need.dimensions), ...need.filters.map(({ column }) => column)]);
  const unknown = [...involved].filter((name) => !findColumn(whole.dimensions, name));
  const nothing = need.combinations.map(() => false);
  const uncarried = unknown.filter((name) => !findColumn(survey.columns, name));
  if (uncarried.length > 0)
    return { held: nothing, unknown: [], lacks: [`a record of its ${uncarried.join(', ')} values`] };

  const held = heldIn(byPeriods(passing(whole, need.filters), need), need);
  const lacksOf = (found: readonly boolean[]): string[] => describe(byPeriods(whole, need), need, found);
  if (unknown.length === 0 || !held.includes(true)) return { held, unknown: [], lacks: lacksOf(held) };
  // Bounds can only rule a value out.
  if ((await filesFor(survey, need.filters)).length === 0) {
    return { held: nothing, unknown: [], lacks: lacksOf(nothing) };
  }
  if (!read || !namesOf(need.dimensions).every((name) => findColumn(survey.columns, name))) {
    return { held, unknown, lacks: lacksOf(held) };
  }
  const found = heldIn(await read(need), need);
  return { held: found, unknown: [], lacks: lacksOf(found) };
}
