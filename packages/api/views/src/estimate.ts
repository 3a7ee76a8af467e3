import { subjectOf } from '@cadastre/catalog/entry';
import {
  byNearness,
  type Candidate,
  checkQuestion,
  Judge,
  type Judgement,
  type Question,
  workFor,
} from '@cadastre/catalog/find/judge';
import { combinations } from '@cadastre/catalog/find/together';
import type { Survey } from '@cadastre/contract/survey';
import { type Constant, type Price, priceOf, totalWork } from '@cadastre/cost/price';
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

/** `find` where there is no storage to verify against. `unchecked` names the answers that only reading could settle. */
export async function estimate<E extends Candidate>(
  entries: readonly E[],
  surveyOf: (entry: E) => Promise<Survey>,
  question: Question,
  constant: Constant,
): Promise<Found> {
  checkQuestion(entries, question);
  const judge = new EntryJudge(entries, question, surveyOf);
  const judged = await judge.all();
  const priceFor = async (parts: readonly Judgement<E>[]): Promise<Price> =>
    priceOf(totalWork(await Promise.all(parts.map((part) => workFor(part, question)))), constant.fileConstant);
  const answering = judged.filter(({ lacks }) => lacks.length === 0);
  const answers = await Promise.all(
    answering.map(async (one) => ({
      asset: one.entry.name,
      subject: subjectOf(one.entry),
      ...(await priceFor([one])),
    })),
  );
  answers.sort((a, b) => a.cost - b.cost);
  const sets = answers.length ? [] : await combinations(judge, 'entry');
  const others = judged.filter(({ lacks }) => lacks.length > 0).sort(byNearness);
  return {
    ...constant,
    asset: answers[0]?.asset ?? null,
    entriesLookedAt: judged.length,
    fellBack: false,
    filesLookedAt: 0,
    answers,
    together: await Promise.all(
      sets.map(async ({ parts, overlap }) => ({
        assets: parts.map(({ entry }) => entry.name),
        overlap,
        ...(await priceFor(parts)),
      })),
    ),
    nearest: [],
    otherSubjects: [],
    settledByReading: [],
    stale: [],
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
