import { Comparison } from '@cadastre/catalog/find/comparison';
import {
  byNearness,
  type Candidate,
  checkQuestion,
  Judge,
  type Judgement,
  type Question,
} from '@cadastre/catalog/find/judge';
import { priceAnswers } from '@cadastre/catalog/find/prices';
import { tallyBounds } from '@cadastre/catalog/find/tally-bounds';
import { combinations } from '@cadastre/catalog/find/together';
import type { Survey } from '@cadastre/contract/survey';
import { at, memoized } from '@cadastre/core/collections';
import type { Constant } from '@cadastre/cost/price';
import type { Found } from './schemas/find.ts';

export const MOST_OTHERS = 100;

/** Judges by entries alone. */
export class EntryJudge<E extends Candidate> extends Judge<E> {
  constructor(
    entries: readonly E[],
    question: Question,
    readonly surveyOf: (entry: E) => Promise<Survey>,
  ) {
    super(entries, question);
  }

  async all(): Promise<Judgement<E>[]> {
    const judged: Judgement<E>[] = [];
    for (const entry of this.candidates) judged.push(await this.judge(entry, 'entry'));
    return judged;
  }
}

/** Also compares the assets of a subject, as far as their bounds allow. */
class BoundsJudge<E extends Candidate> extends EntryJudge<E> {
  private readonly comparisonOf = memoized(
    async (peers: readonly E[]) => new Comparison(await this.holdersAmong(peers, () => 'entry'), tallyBounds, false),
  );

  override async comparisonFor(entries: readonly E[]): Promise<Comparison<E> | undefined> {
    const peers = this.peersOf(at(entries, 0));
    return peers.length > 1 ? this.comparisonOf(peers) : undefined;
  }
}

/** `find` where there is no storage to verify against. `unchecked` names the answers that only reading could settle. */
export async function estimate<E extends Candidate>(
  entries: readonly E[],
  surveyOf: (entry: E) => Promise<Survey>,
  question: Question,
  constant: Constant,
): Promise<Found> {
  checkQuestion(entries, question);
  const judge = new BoundsJudge(entries, question, surveyOf);
  const judged = await judge.all();
  const answering = judged.filter(({ lacks }) => lacks.length === 0);
  const sets = answering.length ? [] : await combinations(judge, 'entry');
  const { answers, together } = await priceAnswers(judge, answering, sets, constant.fileConstant);
  answers.sort((a, b) => a.cost - b.cost);
  const others = judged.filter(({ lacks }) => lacks.length > 0).sort(byNearness);
  return {
    ...constant,
    searchedAt: null,
    asset: answers[0]?.asset ?? null,
    entriesLookedAt: judged.length,
    fellBack: false,
    filesLookedAt: 0,
    answers,
    together,
    nearest: [],
    shortfalls: others
      .slice(0, MOST_OTHERS)
      .flatMap(({ entry, shortfall }) => (shortfall ? { asset: entry.name, ...shortfall } : [])),
    otherSubjects: answers.flatMap(({ asset, subject, holds }) =>
      subject === answers[0]?.subject ? [] : { asset, subject, holds },
    ),
    settledByReading: [],
    stale: [],
    partial: [],
    unchecked: answering
      .filter(({ unknown }) => unknown.length > 0)
      .map(({ entry, unknown }) => ({
        asset: entry.name,
        reason: `only reading can tell its ${unknown.join(', ')} values`,
      })),
    others: others.slice(0, MOST_OTHERS).map(({ entry, lacks }) => ({ asset: entry.name, lacks })),
    otherCount: others.length,
  };
}
