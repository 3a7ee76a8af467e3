import * as z from 'zod/mini';
import { templateProblem } from './path-template.ts';
import type { ReadOptions } from './read-options.ts';
import { normalType, unknownType } from './type-names.ts';

function isEncoding(label: string): boolean {
  try {
    return Boolean(new TextDecoder(label));
  } catch {
    return false;
  }
}

const textWithout = (problemOf: (text: string) => string | undefined) =>
  z
    .string()
    .check(z.refine((text) => problemOf(text) === undefined, { error: ({ input }) => problemOf(String(input)) }));

const lineCount = z.optional(z.int().check(z.minimum(0), z.maximum(1000)));

/** For `cadastre.yaml`, the flags of `scan`, and a product's `rows`. */
export const readOptionsShape = {
  nulls: z.optional(z.array(z.string())),
  header: z.optional(z.boolean()),
  skipAbove: lineCount,
  skipBelow: lineCount,
  skipLast: lineCount,
  ragged: z.optional(z.boolean()),
  emptyRows: z.optional(z.boolean()),
  delimiter: z.optional(
    z.string().check(z.regex(/^[^"\r\n\0]{1,4}$/, 'Give one to four characters, with no quote or line end.')),
  ),
  escape: z.optional(z.enum(['"', '\\', 'none'])),
  encoding: z.optional(
    z.string().check(z.refine(isEncoding, 'Give an encoding such as utf-8, utf-16le, windows-1250 or shift_jis.')),
  ),
  dateOrder: z.optional(z.enum(['dmy', 'mdy', 'ymd'])),
  decimal: z.optional(z.enum(['.', ','])),
  types: z.optional(
    z.record(
      z.string(),
      textWithout((type) => (normalType(type) ? undefined : unknownType(type))),
    ),
  ),
  pathTemplate: z.optional(textWithout(templateProblem)),
  metadataFile: z.optional(
    z
      .string()
      .check(
        z.regex(
          /\.metadata\.json(\.gz)?$/,
          "Give the name of a file in the table's metadata folder, such as v3.metadata.json.",
        ),
      ),
  ),
} satisfies { [Name in keyof Required<ReadOptions>]: z.ZodMiniType<ReadOptions[Name]> };

export const readOptionsSchema = z.object(readOptionsShape);

/** The read options among other settings. */
export function readOptionsOf(settings: ReadOptions): ReadOptions {
  return Object.fromEntries(
    Object.entries(settings).filter(([name, value]) => Object.hasOwn(readOptionsShape, name) && value !== undefined),
  );
}
