import { createHash } from 'node:crypto';
import { basename } from 'node:path';
import type { Catalog } from '@cadastre/catalog/catalog';
import { type Entry, placeOf } from '@cadastre/catalog/entry';
import { FORMAT_VERSIONS, storedText } from '@cadastre/contract/format-version';
import { at } from '@cadastre/core/collections';
import { StorageError } from '@cadastre/core/errors';
import { type LayoutSpec, layoutIn } from '@cadastre/cost/layout';
import { replaceFile } from '@cadastre/system/atomic';
import { readIfPresent } from '@cadastre/system/files';
import { whyReadOnly } from '@cadastre/system/read-only';
import type { Advice, StoreAdvice } from './result.ts';

/** The outcome of `advise` for one asset, kept for its page. It holds no statement and no value. */
export interface RecordedAdvice extends Pick<StoreAdvice, 'verdict' | 'saving' | 'runsToRepay' | 'contributions'> {
  readonly advisedAt: string;
  /** Names the entry's survey at the time. */
  readonly survey: string;
  /** In words, or a file's name without its folder. */
  readonly workload: string;
  readonly queries: number;
  readonly fileConstant: number;
  readonly present: LayoutSpec;
  readonly advised: LayoutSpec;
  readonly presentCost: number;
}

/** By its place, so that a table which `repartition` has written anew starts with no advice. */
function fileOf({ workspace }: Catalog, { origin }: Entry): string {
  const digest = createHash('sha256').update(placeOf(origin)).digest('hex').slice(0, 32);
  return workspace.statePath('advice', `${digest}.json`);
}

export function summaryOf(entry: Entry, advice: Advice): RecordedAdvice {
  const { workload, fileConstant, presentCost } = advice;
  const store = at(advice.stores, 0);
  const { verdict, saving, runsToRepay, contributions } = store;
  return {
    advisedAt: new Date().toISOString(),
    survey: entry.survey,
    workload: basename(workload.source),
    queries: workload.priced,
    ...{ fileConstant, verdict, presentCost, saving, runsToRepay, contributions },
    present: layoutIn(store.present),
    advised: layoutIn(store),
  };
}

/** Gives the reason if it cannot be written. A read-only workspace keeps nothing, and needs no word of that. */
export function recordAdvice(catalog: Catalog, entry: Entry, advice: Advice): string | undefined {
  if (whyReadOnly(catalog.workspace.statePath())) return undefined;
  try {
    replaceFile(fileOf(catalog, entry), storedText('advice', summaryOf(entry, advice)), { durable: false });
    return undefined;
  } catch (error) {
    if (error instanceof StorageError) return error.message;
    throw error;
  }
}

/** Its shape is not checked. A file that is cut short, or is of another version, counts as none. */
export function recordedAdvice(catalog: Catalog, entry: Entry): Partial<RecordedAdvice> | undefined {
  const text = readIfPresent(fileOf(catalog, entry));
  try {
    const { formatVersion, ...recorded } = JSON.parse(text ?? '{}');
    return formatVersion === FORMAT_VERSIONS.advice ? recorded : undefined;
  } catch {
    return undefined;
  }
}
