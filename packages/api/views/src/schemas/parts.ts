import { DEGREES } from '@cadastre/catalog/drift/degree';
import { SEVERITIES } from '@cadastre/contract/contract';
import { z } from 'zod';

export function list<T extends z.ZodType>(item: T): z.ZodReadonly<z.ZodArray<T>> {
  return z.array(item).readonly();
}

export const names = list(z.string());
export const text = z.string().nullable();
export const degree = z.enum(DEGREES);
export const severity = z.enum(SEVERITIES);
export const size = { files: z.number(), rows: z.number(), bytes: z.number() };
export const tableLinks = list(z.object({ name: z.string(), asset: z.boolean() }));
export const work = z.object({ files: z.number(), cells: z.number() });
export const price = work.extend({ cost: z.number() });
export const unchecked = list(z.object({ asset: z.string(), reason: z.string() }));
export const constant = z.object({
  fileConstant: z.number(),
  constantBasis: z.enum(['measured', 'assumed']),
  constantOrigin: z.string(),
});

export const next = text.describe('The cursor of the next page, or null on the last');

export function pageSchema<T extends z.ZodType>(item: T) {
  return z.object({ items: list(item), next, total: z.number().describe('Of all pages') });
}

export interface Page<T> {
  readonly items: readonly T[];
  readonly next: string | null;
  readonly total: number;
}
