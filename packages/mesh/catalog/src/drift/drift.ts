import { failedFiles } from '@cadastre/contract/survey';
import { StorageError } from '@cadastre/core/errors';
import { FileReader } from '@cadastre/lake/files/read-files';
import { withEngine } from '@cadastre/lake/query/engine';
import { partialText } from '@cadastre/lake/query/partial';
import { inSteps } from '@cadastre/system/progress';
import { whyReadOnly } from '@cadastre/system/read-only';
import { readConfig } from '@cadastre/workspace/config';
import type { Catalog } from '../catalog.ts';
import type { Entry } from '../entry.ts';
import { type Behind, behindIn, madeFrom, surveyFingerprint } from '../products/behind.ts';
import { comparisonClock, type Outcome, type Status } from '../state/verifications.ts';
import type { Drift } from './degree.ts';
import { labelOf } from './label.ts';
import { compareOldLocations } from './old-locations.ts';
import { recordOutcomes } from './record.ts';
import { type Checked, currentSurvey, type Verdict, verifyEntry } from './verify.ts';

export interface Unchecked {
  readonly asset: string;
  readonly reason: string;
}

export interface DriftReport {
  readonly entries: number;
  readonly stale: readonly ({ readonly asset: string } & Drift)[];
  /** Those that could not be compared. `refused` is set where storage was reached, and the table cannot be read. */
  readonly unchecked: readonly (Unchecked & { readonly refused?: true })[];
  /** Products that were made from an input which has changed since. */
  readonly behind: readonly Behind[];
  /** Assets with files that cannot be read, whether or not their entries say so. Left out if there is none. */
  readonly partial?: readonly Unchecked[];
}

export interface DriftOptions {
  /** By default, every entry. */
  readonly entries?: readonly Entry[];
  /** Whether to note the outcome, for `list` and `show`. By default it is, unless the workspace is read-only. */
  readonly record?: boolean;
  /** Told if the outcome could not be noted. */
  readonly warn?: (message: string) => void;
}

function partialOf(catalog: Catalog, entry: Entry, verdict: Checked): Unchecked[] {
  // The stored survey is large, and is loaded only if it has something to tell.
  const survey = verdict.survey || entry.unreadFiles ? currentSurvey(catalog, entry, verdict) : undefined;
  const failed = survey ? failedFiles(survey) : [];
  return failed.length ? [{ asset: entry.name, reason: partialText(labelOf(catalog, entry), failed) }] : [];
}

/** An asset's own drift together with that of its old locations, which is worse than any but absence. */
function joined(own: Drift | undefined, old: Drift | undefined): Drift | undefined {
  if (!own || !old) return own ?? old;
  const [first, second] = own.degree === 'absent' ? [own, old] : [old, own];
  const both = (kind: keyof Drift['files']): string[] => [...first.files[kind], ...second.files[kind]];
  return {
    ...old,
    degree: first.degree,
    differences: [...first.differences, ...second.differences],
    files: { added: both('added'), removed: both('removed'), changed: both('changed') },
  };
}

/** Compares entries with storage. It changes no entry. */
export function drift(catalog: Catalog, options: DriftOptions = {}): Promise<DriftReport> {
  const { entries = catalog.entries, record = !whyReadOnly(catalog.workspace.statePath()), warn } = options;
  const { workspace } = catalog;
  return withEngine(async (engine) => {
    const reader = new FileReader(engine);
    const now = comparisonClock(workspace);
    // The settings come last, so that taking an old location out of them ends its watch at once.
    const lakeAt = new Map([...catalog.lakes, ...readConfig(workspace).lakes].map((lake) => [lake.path, lake]));
    const lakes = [...lakeAt.values()];
    const stale: DriftReport['stale'][number][] = [];
    const unchecked: DriftReport['unchecked'][number][] = [];
    const partial: Unchecked[] = [];

    const inputs = new Set(
      entries.flatMap((entry) => madeFrom(catalog, entry)).flatMap(({ name }) => catalog.named(name)),
    );
    const measured = new Map<Entry, string>();
    const verified = async (entry: Entry): Promise<Verdict> => {
      const verdict = await verifyEntry(catalog, entry, reader);
      const survey = inputs.delete(entry) && verdict.state === 'checked' && currentSurvey(catalog, entry, verdict);
      if (survey) measured.set(entry, surveyFingerprint(survey));
      return verdict;
    };

    const compare = async (entry: Entry): Promise<Status> => {
      const { name: asset, origin } = entry;
      const verdict = await verified(entry);
      if (verdict.state === 'unchecked') {
        const { reason, refused } = verdict;
        unchecked.push({ asset, reason, ...(refused && { refused }) });
        return refused ? 'unreadable' : 'unchecked';
      }
      partial.push(...partialOf(catalog, entry, verdict));
      const lake = origin.kind === 'lake' ? lakeAt.get(origin.source) : undefined;
      const old = lake && (await compareOldLocations(workspace, lake, lakes));
      const found = joined(verdict.drift, old?.status === 'diverged' ? old.drift : undefined);
      if (found) stale.push({ asset, ...found });
      else if (old) unchecked.push({ asset, reason: old.reason });
      return found?.degree ?? old?.status ?? 'fresh';
    };
    const outcomes: Outcome[] = [];
    for await (const entry of inSteps(entries, ({ name }) => `Comparing ${name} with storage`))
      outcomes.push({ entry, at: now(entry), status: await compare(entry) });
    for (const input of inputs) if (input.origin.kind === 'lake') await verified(input);
    const behind = behindIn(catalog, entries, measured);

    if (record && entries.length > 0) {
      await recordOutcomes(workspace, outcomes).catch((error) => {
        // A read-only workspace can still be compared with storage.
        if (!(error instanceof StorageError)) throw error;
        warn?.(`"list" and "show" will not have this comparison: ${error.message}`);
      });
    }
    return { entries: entries.length, stale, unchecked, behind, ...(partial.length > 0 && { partial }) };
  });
}
