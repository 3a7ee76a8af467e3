import { CadastreError } from '@cadastre/core/errors';
import type { FileReader } from '@cadastre/lake/files/read-files';
import { withEngine } from '@cadastre/lake/query/engine';
import { stampOf } from '@cadastre/system/files';
import { readConfig } from '@cadastre/workspace/config';
import type { Config } from '@cadastre/workspace/settings/schema';
import type { Workspace } from '@cadastre/workspace/workspace';
import { entityFilesAt } from '../contracts/entity-files.ts';
import { openCatalog } from '../open.ts';
import { NewSurveys } from '../state/new-surveys.ts';
import { dropExposedSurveys } from '../state/old-surveys.ts';
import type { CatalogState } from '../state/store.ts';
import { updateState } from '../state/update-state.ts';
import { readVerifications } from '../state/verifications.ts';
import { ListedReader } from './listed-reader.ts';

/** The pass after these holds the lock throughout, so that a busy workspace cannot starve a slow command. */
const UNLOCKED_PASSES = 2;

/** What one pass starts from, and works with. */
export interface Pass<R> {
  readonly config: Config;
  readonly before: CatalogState;
  readonly reader: FileReader;
  readonly surveys: NewSurveys;
  /** The result of a pass that was overtaken. Its surveys save opening the same files again. */
  readonly discarded?: R;
}

export interface PassResult {
  readonly after: CatalogState;
  /** Called under the lock, just before `after` is stored. */
  editSettings?(): void;
}

export interface PassOptions {
  /** The files that a pass reads in the workspace, besides the settings and the entity files. */
  readonly inputFiles?: (config: Config) => readonly string[];
}

class Overtaken extends Error {}

/**
 * Works out a change to the catalog without the lock, and stores it only if the catalog, the settings and the other
 * inputs are still as the work found them. Otherwise the work is done again, so commands that overlap end as if they
 * had run one after the other.
 */
export function surveyAndUpdate<R extends PassResult>(
  workspace: Workspace,
  { inputFiles }: PassOptions,
  work: (pass: Pass<R>) => Promise<R>,
): Promise<R & { before: CatalogState; filesOpened: number }> {
  const inputsOf = async ({ lakes, entries }: CatalogState): Promise<string> => {
    const config = readConfig(workspace);
    const files = [...(await entityFilesAt(workspace, config.entities)), ...(inputFiles?.(config) ?? [])].sort();
    return JSON.stringify([config, files.map((file) => [file, stampOf(file)]), lakes, entries]);
  };

  return withEngine(async (engine) => {
    let filesOpened = 0;
    let last: (R & { before: CatalogState }) | undefined;
    const runPass = async (before: CatalogState) => {
      const reader = new ListedReader(engine, (files) => {
        filesOpened += files;
      });
      const surveys = new NewSurveys();
      const result = await work({ config: readConfig(workspace), before, reader, surveys, discarded: last });
      last = { ...result, before };
      const store = (): CatalogState => {
        surveys.write(workspace);
        result.editSettings?.();
        return result.after;
      };
      return { store, isListingStale: reader.isListingStale };
    };

    const updateUnlocked = async (isFirst: boolean): Promise<CatalogState | undefined> => {
      const before = await openCatalog(workspace);
      const [inputs, verifications] = [await inputsOf(before), readVerifications(workspace)];
      const pass = await runPass(before).catch(async (error) => {
        // A refusal may be as much out of date as a result.
        if (!(error instanceof CadastreError) || (await inputsOf(await openCatalog(workspace))) === inputs) throw error;
      });
      // Writers to the lake and callers of `drift` may never pause, so they get one more pass and no more.
      if (!pass || (isFirst && pass.isListingStale)) return undefined;
      return updateState(workspace, async (state) => {
        const hasNewerDrift = isFirst && JSON.stringify(state.verifications) !== JSON.stringify(verifications);
        if (hasNewerDrift || (await inputsOf(state)) !== inputs) throw new Overtaken();
        return pass.store();
      }).catch((error) => (error instanceof Overtaken ? undefined : Promise.reject(error)));
    };

    let after: CatalogState | undefined;
    for (let pass = 0; pass < UNLOCKED_PASSES && !after; pass++) after = await updateUnlocked(pass === 0);
    after ??= await updateState(workspace, async (state) => (await runPass(state)).store());
    const stored = last as R & { before: CatalogState };
    dropExposedSurveys(workspace, stored.before, after);
    return { ...stored, after, filesOpened };
  });
}
