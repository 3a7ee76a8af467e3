import { clipped } from '@cadastre/core/text';
import { parseFilters } from '@cadastre/cost/parse-filter';
import { findSchema } from '@cadastre/views/schemas/find';
import { z } from 'zod';
import { tool, word } from '../tool.ts';

const MOST = 10;

const { answers, together, nearest, stale, unchecked, partial } = findSchema.shape;

export const find = tool({
  title: 'Find the cheapest asset',
  description:
    'Finds the assets that hold every row of a question, checks them against storage, and ranks them by the cost of ' +
    'reading the answer, cheapest first. Use it when several assets may have the same data in other layouts or for ' +
    'other periods, then query the one that it names with sql. If none holds all the rows, "together" lists sets that ' +
    `do and "nearest" says what each lacks. Each list has at most ${MOST} items.`,
  input: z.strictObject({
    where: z
      .array(word)
      .max(200)
      .default([])
      .describe(
        'Filters that all hold, such as "day=2024-01-31", "state=open,paid", "total=10..20", "total>=10" or "note=null"',
      ),
    columns: z.array(word).max(200).optional().describe('Other columns that the answer needs'),
    subject: word.optional().describe('Look only at the assets of this subject, which describe gives'),
  }),
  output: z.object({
    asset: z.string().nullable().describe('The cheapest, or null if no one asset answers'),
    answers: answers.describe('A cost is in cells read, with a constant for each file that is opened'),
    together,
    nearest,
    stale: stale.describe('Their entries no longer match storage, so they were judged by storage'),
    unchecked,
    partial,
  }),

  async run({ where, columns, subject }, { catalog, signal }) {
    const found = await catalog.find({ filters: parseFilters(where), columns, subject }, true, signal);
    const reasons = (all: typeof found.partial) =>
      all.slice(0, MOST).map(({ asset, reason }) => ({ asset, reason: clipped(reason, 500) }));
    return {
      asset: found.answers[0]?.asset ?? null,
      answers: found.answers.slice(0, MOST),
      together: found.together.slice(0, MOST),
      nearest: found.nearest.slice(0, MOST).map(({ asset, lacks }) => ({ asset, lacks: lacks.slice(0, MOST) })),
      stale: found.stale.slice(0, MOST),
      unchecked: reasons(found.unchecked),
      partial: reasons(found.partial),
    };
  },
});
