import { z } from 'zod';
import { REGION_CODES, TYPES } from './network.ts';

export const Consumption = z.object({
  subscriber: z
    .string()
    .regex(/^A\d{3}$/)
    .meta({ description: 'The number of the subscription', semantic_type: 'identifier' }),
  period: z
    .string()
    .regex(/^\d{4}-\d{2}$/)
    .meta({ description: 'The month of use, as YYYY-MM', semantic_type: 'period' }),
  region: z.enum(REGION_CODES).meta({
    description: 'dogu (east), bati (west), kuzey (north), guney (south) or merkez (central)',
    semantic_type: 'category',
  }),
  type: z.enum(TYPES).meta({ description: 'The tariff', semantic_type: 'category' }),
  m3: z.int().min(0).meta({ description: 'Cubic metres of water used in the period', semantic_type: 'measure' }),
});

export type Consumption = z.infer<typeof Consumption>;
