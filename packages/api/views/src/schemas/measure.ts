import { z } from 'zod';
import { constant, list, names, price, text, work } from './parts.ts';

const shape = { decidingParties: z.number(), layoutsTouched: z.number(), addresses: z.number() };

export const measurementSchema = z.looseObject({
  ...constant.shape,
  rows: z.number(),
  arrangements: z.record(
    z.string(),
    z.looseObject({
      ...shape,
      files: z.number(),
      costs: z.record(z.string(), z.number()),
      mixes: z.record(z.string(), price),
    }),
  ),
  sweep: list(z.object({ constant: z.number(), mix: z.string(), arrangement: z.string(), cost: z.number() })),
  breakEven: list(z.looseObject({ mix: z.string(), between: names, constant: z.number() })),
  warnings: names,
});

const keyLayoutSchema = z.object({
  key: names,
  files: z.number(),
  work: list(work).describe('What each question reads, in the order of "questions"'),
});

export const layoutsSchema = constant.extend({
  measuredAt: z.string().describe('The figures are reused until the scenario or one of its files changes'),
  rows: z.number(),
  sweep: list(z.number()),
  questions: names,
  mixes: list(z.object({ name: z.string(), times: list(z.number()).describe('How often each question is asked') })),
  arrangements: list(
    z.object({
      name: z.string(),
      ...shape,
      deciders: list(
        z.object({
          name: z.string(),
          label: text,
          asset: text,
          present: keyLayoutSchema,
          others: list(keyLayoutSchema),
        }),
      ).describe('Each party that chooses a key, with the keys that it could choose'),
      notAdvised: text.describe('Why no other keys were tried. Its stores are then given as one'),
    }),
  ),
  warnings: names,
});

export type KeyLayout = z.infer<typeof keyLayoutSchema>;
export type Layouts = z.infer<typeof layoutsSchema>;
export type Decider = Layouts['arrangements'][number]['deciders'][number];
