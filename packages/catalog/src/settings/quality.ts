import { z } from 'zod';

/** The keys of `cadastre.yaml` for contracts and checks. */
export const qualitySettings = {
  entities: z.array(z.string().min(1)).default(['entities']),
};
