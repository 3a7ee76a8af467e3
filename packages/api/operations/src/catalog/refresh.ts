import { setTimeout as sleep } from 'node:timers/promises';
import { type UpdateReport, refresh as update } from '@cadastre/catalog/scan/update';
import { CadastreError } from '@cadastre/core/errors';
import type { Context } from '../context.ts';
import { reportPolicy } from '../privacy.ts';
import { type EngineSync, renewMetadata, syncEngineIfUsed } from './derived.ts';

export type Refreshed = UpdateReport & EngineSync;

export interface WatchOptions {
  /** The pause between passes, in seconds. By default 2. */
  readonly interval?: number;
  /** Ends the watch. */
  readonly signal?: AbortSignal;
}

const hasChanges = ({ added, updated, removed, changes }: UpdateReport): boolean =>
  changes.length + added.length + updated.length + removed.length > 0;

const troubleIn = ({ unchecked, refused, diverged, failed, packages }: UpdateReport): string =>
  JSON.stringify([unchecked, refused, diverged, failed, packages]);

/** `derivedFrom` is the trouble of the pass that `_metadata` and the engine were last brought in line with. */
async function pass(context: Context, derivedFrom?: string): Promise<Refreshed> {
  const whole = await update(context.workspaceToChange());
  const report = (await reportPolicy(context)).change(whole);
  if (derivedFrom === troubleIn(report) && !hasChanges(report)) return { ...report, engineErrors: [] };
  await renewMetadata(context);
  return { ...report, ...(await syncEngineIfUsed(context)) };
}

export function refresh(context: Context): Promise<Refreshed> {
  return pass(context);
}

/** Polls, because change events do not come from object stores or from most network disks. */
export async function* watch(context: Context, { interval = 2, signal }: WatchOptions = {}): AsyncGenerator<Refreshed> {
  let lastTrouble: string | undefined;
  let derivedFrom: string | undefined;
  while (!signal?.aborted) {
    try {
      const report = await context.track('Refreshing', () => pass(context, derivedFrom));
      const trouble = troubleIn(report);
      derivedFrom = report.engineErrors.length === 0 ? trouble : undefined;
      if (trouble !== lastTrouble || hasChanges(report)) yield report;
      lastTrouble = trouble;
    } catch (error) {
      // A settings file that is being edited, or storage that is down, may be right again at the next pass.
      if (!(error instanceof CadastreError) || lastTrouble === undefined) throw error;
      if (error.message !== lastTrouble) context.warn(error.message);
      lastTrouble = error.message;
      derivedFrom = undefined;
    }
    await sleep(interval * 1000, undefined, { signal }).catch(() => {});
  }
}
