import { PartialTableError } from '@cadastre/core/errors';
import { compareText } from '@cadastre/core/text';
import { ASSUMED_FILE_CONSTANT } from '@cadastre/cost/price';
import type { ValueRange } from '@cadastre/cost/value-range';
import { withEngine } from '@cadastre/lake/query/engine';
import { inSteps } from '@cadastre/system/progress';
import type { Catalog } from '../catalog.ts';
import type { Degree } from '../drift/degree.ts';
import type { Unchecked } from '../drift/drift.ts';
import { subjectOf } from '../entry.ts';
import { answers, firstInCatalog, firstInStorage, type Lookup } from './first.ts';
import { Inquiry, type Judgement, type Question } from './inquiry.ts';
import { byNearness, checkQuestion } from './judge.ts';
import { partialAssets, refuseHiddenNeeds } from './partial.ts';
import { type Answer, type AnswerSet, priceAnswers } from './prices.ts';
import { withRefusedTables } from './refused.ts';
import type { Shortfall } from './shortfall.ts';
import { combinations } from './together.ts';

export type { Question } from './inquiry.ts';

const NEAREST = 3;

export interface FindOptions {
  /** Verify and price every asset that answers, not only the first. */
  readonly all?: boolean;
  readonly fileConstant?: number;
}

export interface FindReport {
  /** The first asset, in name order, that answers alone. With `all`, the cheapest. */
  readonly asset: string | null;
  readonly entriesLookedAt: number;
  /** The catalog was wrong, so storage was searched, at the cost of `filesLookedAt`. */
  readonly fellBack: boolean;
  readonly filesLookedAt: number;
  readonly fileConstant: number;
  /** Cheapest first. */
  readonly answers: readonly Answer[];
  /** Where none answers alone: the sets of assets that do so together. */
  readonly together: readonly AnswerSet[];
  /** Where nothing answers: the assets that come closest. */
  readonly nearest: readonly { readonly asset: string; readonly lacks: readonly string[] }[];
  /** Assets that were ruled out because others of their subject hold rows of the question that they lack. */
  readonly shortfalls: readonly ({ readonly asset: string } & Shortfall)[];
  /** Assets of other subjects whose entries answer too, or may. Without `all`, what they hold comes from bounds. */
  readonly otherSubjects: readonly {
    readonly asset: string;
    readonly subject: string;
    readonly holds: readonly ValueRange[];
  }[];
  /** Assets whose rows were read, because their entries could not tell. */
  readonly settledByReading: readonly string[];
  readonly stale: readonly { readonly asset: string; readonly degree: Degree }[];
  readonly unchecked: readonly Unchecked[];
  /** Assets that were passed over, because a file that the question may need cannot be read. */
  readonly partial: readonly Unchecked[];
}

const isPartial = ({ unread }: Judgement): boolean => unread.length > 0;

async function judgeAll(inquiry: Inquiry): Promise<Judgement[]> {
  const judged: Judgement[] = [];
  for (const entry of inquiry.candidates) judged.push(await inquiry.judge(entry, 'entry'));
  return judged;
}

async function verified(inquiry: Inquiry, judged: readonly Judgement[]): Promise<Judgement[]> {
  const results: Judgement[] = [];
  for await (const { entry } of inSteps(judged, ({ entry }) => `Verifying ${entry.name}`))
    results.push(await inquiry.judge(entry, 'storage', 'entry'));
  return results;
}

async function inquire(
  inquiry: Inquiry,
  { all, fileConstant = ASSUMED_FILE_CONSTANT }: FindOptions,
): Promise<FindReport> {
  let lookup: Lookup = await firstInCatalog(inquiry);
  const judged = await judgeAll(inquiry);
  let closest: Judgement[] = [];
  if (!lookup.answer) {
    // Entries that match were all tried in storage by now, and only that tells which of them are nearest.
    const tried = await verified(
      inquiry,
      judged.filter((one) => answers(one) && inquiry.verdicts.has(one.entry)),
    );
    const near = await verified(
      inquiry,
      judged
        .filter((one) => !answers(one))
        .sort(byNearness)
        .slice(0, NEAREST),
    );
    closest = [...tried, ...near].sort(byNearness);
    // Storage may have gained what the entry lacks, or have had its files mended.
    const gained = [...closest, ...(await verified(inquiry, judged.filter(isPartial)))].find(answers)?.entry;
    if (gained)
      lookup = { ...(await firstInStorage(inquiry)), entriesLookedAt: lookup.entriesLookedAt, misledBy: gained };
  }
  const { answer } = lookup;
  const others = answer ? judged.filter((other) => answers(other) && other.entry !== answer.entry) : [];
  const unsure = all ? judged.filter((other) => isPartial(other) && other.entry !== answer?.entry) : [];
  const answering = [
    ...(answer ? [answer] : []),
    ...(all ? await verified(inquiry, [...others, ...unsure]) : []),
  ].filter(answers);
  const sets = answer ? [] : await combinations(inquiry, 'storage');
  await refuseHiddenNeeds(inquiry, [...answering, ...sets.flatMap(({ parts }) => parts)]);
  const partial = await partialAssets(inquiry);
  if (!answer && partial.length > 0) throw new PartialTableError(partial.map(({ reason }) => reason).join('\n'));

  const { answers: ranked, together } = await priceAnswers(inquiry, answering, sets, fileConstant);
  ranked.sort((a, b) => a.cost - b.cost || compareText(a.asset, b.asset));
  const elsewhere = (all ? answering : others).filter(({ entry }) => subjectOf(entry) !== ranked[0]?.subject);
  const priced = new Map(ranked.map((one) => [one.asset, one]));
  const otherSubjects = [];
  for (const other of elsewhere) {
    const { holds } = priced.get(other.entry.name) ?? (await inquiry.extent(other));
    otherSubjects.push({ asset: other.entry.name, subject: subjectOf(other.entry), holds });
  }
  // An asset without the columns is worth naming only if no asset has them.
  const nearest = closest
    .filter(({ held }) => held.length > 0 || closest.every((other) => other.held.length === 0))
    .slice(0, NEAREST);
  const verdicts = [...inquiry.verdicts].sort(([a], [b]) => compareText(a.name, b.name));
  return {
    asset: ranked[0]?.asset ?? null,
    entriesLookedAt: all ? inquiry.candidates.length : lookup.entriesLookedAt,
    fellBack: lookup.misledBy !== undefined,
    filesLookedAt: lookup.filesLookedAt,
    fileConstant,
    answers: ranked,
    together,
    nearest: (answer ? [] : nearest).map(({ entry, lacks }) => ({ asset: entry.name, lacks })),
    shortfalls: [...inquiry.shortfalls]
      .map(([{ name }, one]) => ({ asset: name, ...one }))
      .sort((a, b) => compareText(a.asset, b.asset)),
    otherSubjects,
    settledByReading: [...inquiry.read],
    stale: verdicts.flatMap(([{ name }, verdict]) =>
      verdict.state === 'checked' && verdict.drift ? { asset: name, degree: verdict.drift.degree } : [],
    ),
    unchecked: verdicts.flatMap(([{ name }, verdict]) =>
      verdict.state === 'unchecked' ? { asset: name, reason: verdict.reason } : [],
    ),
    partial,
  };
}

/**
 * Finds the asset that holds every row of a question, verifies it against storage, and prices the answer. Throws
 * `PartialTableError` if files that cannot be read leave the answer in doubt.
 */
export async function find(catalog: Catalog, question: Question, options: FindOptions = {}): Promise<FindReport> {
  checkQuestion(catalog.entries, question);
  const report = await withEngine((engine) => inquire(new Inquiry(catalog, question, engine), options));
  return withRefusedTables(report, catalog.entries, question);
}
