import type { Survey } from '@cadastre/contract/survey';
import { at } from '@cadastre/core/collections';
import { sameName } from '@cadastre/core/text';
import type { Refusal, TableOutcome } from '@cadastre/lake/scan/survey-tables';
import { readWith } from '@cadastre/lake/survey/read-with';
import { readConfig } from '@cadastre/workspace/config';
import type { Workspace } from '@cadastre/workspace/workspace';
import type { Description } from '../contracts/descriptions.ts';
import { type Entry, placeOf, type Trouble } from '../entry.ts';
import { chooseNames, nameTaken } from '../names.ts';
import type { NewSurveys } from '../state/new-surveys.ts';
import type { CatalogState } from '../state/store.ts';
import { isTakenBy, type LakeSurvey, originIn } from './survey-lake.ts';

/** What an entity file gave goes when the file does. */
const UNDESCRIBED: Description = {
  description: undefined,
  inputs: undefined,
  declared: undefined,
  personal: undefined,
  entity: undefined,
};

/** Stands in for the survey of a table that was never read. Every file fails, so nothing can take it for an empty table. */
function refusedSurvey({ failed = [] }: Refusal, options: LakeSurvey['options']): Survey {
  const rejected = failed.map(({ path, bytes, outcome, reason }) => ({ path, bytes, outcome, reason }));
  const nothing = { partitionKey: [], columns: [], rows: 0, bytes: 0, schemas: [], files: [], findings: [] };
  return { format: 'parquet', ...nothing, rejected, readWith: readWith({ options }) };
}

/** Names the new tables. Those that were described go first and together, which gives the names that they were described by. */
function namesOfNew(
  workspace: Workspace,
  { lake, descriptions }: LakeSurvey,
  added: readonly TableOutcome[],
  named: readonly Entry[],
): Map<TableOutcome, string> {
  // A lake that is named in the settings has a right to its name before it is scanned.
  const taken = [...named, ...readConfig(workspace).lakes].flatMap(({ name }) => name ?? []);
  const names = new Map<TableOutcome, string>();
  for (const isFirst of [true, false]) {
    const some = added.filter((outcome) => ('survey' in outcome || descriptions?.has(outcome.path)) === isFirst);
    const origins = some.map((outcome) => originIn(lake, outcome));
    const chosen = chooseNames(workspace, origins, [...taken, ...names.values()]);
    for (const [i, outcome] of some.entries()) names.set(outcome, at(chosen, i));
  }
  return names;
}

/**
 * Puts a lake's survey into a state of the catalog. It replaces the lake's entries, keeps those that could not be
 * surveyed, and takes over what a lake further up had below this one's root.
 */
export async function mergeLake(
  workspace: Workspace,
  state: CatalogState,
  surveyed: LakeSurvey,
  surveys: NewSurveys,
): Promise<CatalogState> {
  const { lake, outcomes, descriptions, labels, startedAt, oldLocations } = surveyed;
  const isReplaced = (entry: Entry): boolean => isTakenBy(workspace, lake, entry);
  const others = state.entries.filter((entry) => !isReplaced(entry));
  const old = new Map(state.entries.filter(isReplaced).map((entry) => [placeOf(entry.origin), entry]));
  const entryOf = (outcome: TableOutcome): Entry | undefined => old.get(placeOf(originIn(lake, outcome)));
  const clash = others.find(({ name }) => lake.name !== undefined && sameName(name, lake.name));
  if (clash && outcomes[0]) throw nameTaken(clash.name, clash.origin, originIn(lake, outcomes[0]));

  const added = lake.name === undefined ? outcomes.filter((outcome) => !entryOf(outcome)) : [];
  const kept = outcomes.flatMap((outcome) => entryOf(outcome) ?? []);
  const names = namesOfNew(workspace, surveyed, added, [...others, ...kept]);

  const learned = async (outcome: TableOutcome, entry?: Entry): Promise<Partial<Entry>> => {
    const described = { ...UNDESCRIBED, ...descriptions?.get(outcome.path) };
    if ('survey' in outcome) {
      const { survey, digest, declared } = outcome;
      const trouble = oldLocations && { status: oldLocations.status, at: startedAt };
      const standing = { verifiedAt: startedAt, error: undefined, refused: undefined, trouble };
      const description = described.description ?? survey.description;
      return { ...described, description, declared, ...(await surveys.add(survey)), digest, ...standing };
    }
    const { error, failed, unreachable } = outcome;
    const trouble: Trouble = { status: unreachable ? 'unchecked' : 'unreadable', at: startedAt };
    if (entry && !(entry.refused && failed)) return { ...(entry.entity && { owner: entry.owner }), error, trouble };
    return {
      ...described,
      ...(await surveys.add(refusedSurvey(outcome, surveyed.options))),
      error,
      trouble,
      refused: true,
    };
  };
  const entries = await Promise.all(
    outcomes.map(async (outcome) => {
      const entry = entryOf(outcome);
      const { owner = null, subject } = labels ?? { ...entry, ...lake };
      const name = lake.name ?? entry?.name ?? names.get(outcome);
      return {
        ...entry,
        name,
        origin: originIn(lake, outcome),
        owner,
        subject,
        ...(await learned(outcome, entry)),
      } as Entry;
    }),
  );
  return { lakes: [...state.lakes.filter(({ path }) => path !== lake.path), lake], entries: [...others, ...entries] };
}
