import { z } from 'zod';
import { constant, degree, list, names, price, text, unchecked } from './parts.ts';

const lacking = list(z.object({ asset: z.string(), lacks: names }));
const ranges = list(z.object({ column: z.string(), min: z.string(), max: z.string() }));
const verified = z.boolean().describe('Compared with storage for this request, with the rest of its subject');
const holds = ranges.describe("The part of each of the question's ranges that it holds");
const rows = z.number().nullable().describe('Null where they were not counted');

export const findSchema = constant.extend({
  searchedAt: text.describe('When storage was searched. Null on a static site, which has only the entries'),
  asset: text,
  entriesLookedAt: z.number(),
  fellBack: z.boolean(),
  filesLookedAt: z.number(),
  answers: list(price.extend({ asset: z.string(), subject: z.string(), verified, holds, rows })),
  together: list(price.extend({ assets: names, overlap: z.boolean(), verified })),
  nearest: lacking,
  shortfalls: list(z.object({ asset: z.string(), rows, heldBy: names, within: ranges })).describe(
    'Ruled out, because others of their subject hold rows of the question that they lack',
  ),
  otherSubjects: list(z.object({ asset: z.string(), subject: z.string(), holds })),
  settledByReading: names,
  stale: list(z.object({ asset: z.string(), degree })),
  unchecked,
  partial: unchecked.describe(
    'Passed over, because a file that the question may need cannot be read, or a column is withheld',
  ),
  others: lacking.describe('With all=true: the 100 nearest assets that do not answer, and why'),
  otherCount: z.number(),
});

export type Found = z.infer<typeof findSchema>;
