import { z } from 'zod';

/** The keys of `cadastre.yaml` for pricing and layout advice. */
export const layoutSettings = {
  scenario: z.string().min(1).optional(),
  fileConstant: z.int().min(0).optional(),
};
