import { z } from 'zod';

const constant = z.int().min(0).max(1e12);

/** The keys of `cadastre.yaml` for pricing and layout advice. */
export const layoutSettings = {
  scenario: z.string().min(1).optional(),
  fileConstant: constant.optional(),
  calibration: z
    .strictObject({ constant, low: constant, high: constant, storage: z.string(), on: z.string() })
    .optional(),
  queryLog: z.boolean().default(true),
};
