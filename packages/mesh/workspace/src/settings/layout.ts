import * as z from 'zod/mini';
import { flag, maybeText } from './parts.ts';

const constant = z.int().check(z.minimum(0), z.maximum(1e12));

/** The keys of `cadastre.yaml` for pricing and layout advice. */
export const layoutSettings = {
  scenario: maybeText,
  fileConstant: z.optional(constant),
  calibration: z.optional(
    z.strictObject({ constant, low: constant, high: constant, storage: z.string(), on: z.string() }),
  ),
  queryLog: flag(true),
};
