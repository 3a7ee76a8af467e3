import type { z } from 'zod';

/** The parts of zod's public `def` that say what a schema accepts. */
export interface Def {
  readonly type: string;
  readonly format?: string;
  readonly local?: boolean;
  readonly innerType?: z.ZodType;
  readonly in?: z.ZodType;
  readonly out?: z.ZodType;
  readonly element?: z.ZodType;
  readonly entries?: Record<string, string | number>;
  readonly values?: readonly unknown[];
  readonly pattern?: RegExp;
  readonly check?: string;
  readonly value?: unknown;
  readonly inclusive?: boolean;
  readonly minimum?: number;
  readonly maximum?: number;
  readonly length?: number;
  readonly prefix?: string;
  readonly suffix?: string;
  readonly includes?: string;
  readonly position?: number;
  /** Of a refinement, or of a format that the user defined. */
  readonly fn?: unknown;
  readonly checks?: readonly { _zod: { def: Def } }[];
}

export const defOf = (schema: z.ZodType): Def => schema.def as Def;

/** A schema such as `z.email()` is its own first check. */
export const checksOf = (def: Def): Def[] => [def, ...(def.checks ?? []).map((check) => check._zod.def)];

export function listedValues(def: Def): unknown[] | undefined {
  if (def.type === 'literal') return def.values?.filter((value) => value !== null && value !== undefined);
  const { entries } = def;
  // A numeric TypeScript enum also maps each number back to its name.
  return entries && Object.values(entries).filter((value) => typeof entries[value] !== 'number');
}
