import { findColumn } from '@cadastre/contract/columns';
import { type Price, priceOf, totalWork, type Work, workOf } from '@cadastre/cost/price';
import { subjectOf } from '../entry.ts';
import type { Extent } from './extent.ts';
import { filesFor } from './holder.ts';
import { type Candidate, columnsAsked, type Judge, type Judgement, type Question } from './judge.ts';
import type { Combination } from './together.ts';

export interface Answer extends Price, Extent {
  readonly asset: string;
  readonly subject: string;
  /** It was compared with storage in this run, and so was every asset of its subject that may hold rows of the question. */
  readonly verified: boolean;
}

export interface AnswerSet extends Price {
  readonly assets: readonly string[];
  readonly overlap: boolean;
  readonly verified: boolean;
}

/** What answering a question from one asset has to read. */
async function workFor({ survey, filters }: Judgement<unknown>, question: Question): Promise<Work> {
  if (!survey) return { files: 0, cells: 0 };
  const files = await filesFor(survey, filters);
  const selected = new Set(columnsAsked(question, survey.columns).map((name) => findColumn(survey.columns, name)));
  return workOf(survey, files, selected.size || survey.columns.length);
}

/** Prices the assets that answer a question alone and the sets that answer it together, in the order given. */
export async function priceAnswers<E extends Candidate>(
  judge: Judge<E>,
  answering: readonly Judgement<E>[],
  sets: readonly Combination<E>[],
  fileConstant: number,
): Promise<{ answers: Answer[]; together: AnswerSet[] }> {
  const price = async (parts: readonly Judgement<E>[]): Promise<Price & { verified: boolean }> => ({
    ...priceOf(totalWork(await Promise.all(parts.map((part) => workFor(part, judge.question)))), fileConstant),
    verified: parts.every(({ verified }) => verified),
  });
  const answers: Answer[] = [];
  for (const one of answering) {
    const { entry } = one;
    answers.push({
      asset: entry.name,
      subject: subjectOf(entry),
      ...(await price([one])),
      ...(await judge.extent(one)),
    });
  }
  const together: AnswerSet[] = [];
  for (const { parts, overlap } of sets)
    together.push({ assets: parts.map(({ entry }) => entry.name), overlap, ...(await price(parts)) });
  return { answers, together };
}
