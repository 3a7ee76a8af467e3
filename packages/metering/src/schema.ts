import { z } from 'zod';
import { REGION_CODES, TYPES } from './network.ts';

export const Consumption = z.object({
  subscriber: z
    .string()
    .regex(/^A\d{3}$/)
    .describe('The number of the subscription'),
  period: z
    .string()
    .regex(/^\d{4}-\d{2}$/)
    .describe('The month of use, as YYYY-MM'),
  region: z.enum(REGION_CODES).describe('dogu (east), bati (west), kuzey (north), guney (south) or merkez (central)'),
  type: z.enum(TYPES).describe('The tariff'),
  m3: z.int().min(0).describe('Cubic metres of water used in the period'),
});

export type Consumption = z.infer<typeof Consumption>;
