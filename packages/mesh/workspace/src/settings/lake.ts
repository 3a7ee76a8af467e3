import type { ReadOptions } from '@cadastre/contract/read-options';
import { readOptionsShape } from '@cadastre/contract/read-options-schema';
import * as z from 'zod/mini';
import { matching, maybeText, text } from './parts.ts';

/** Where a table was before `repartition` rewrote it. Scans leave that place out, so `drift` watches it for writes. */
export interface OldLocation {
  readonly path: string;
  /** Of the files that were there. */
  readonly digest: string;
  /** Other tables lie below it. */
  readonly shared?: boolean;
}

/** A scanned root and the settings that it is scanned with. */
export interface Lake extends ReadOptions {
  readonly path: string;
  /** Set when the whole path is one asset. */
  readonly name?: string;
  readonly owner?: string;
  readonly subject?: string;
  readonly exclude?: readonly string[];
  /** If false, it takes no options, patterns, owner or subject from the scanned paths around it. */
  readonly inherit?: boolean;
  readonly replaces?: readonly OldLocation[];
  /** Places that are not scanned, and that tables' metadata may lead to. */
  readonly allow?: readonly string[];
  /** Of an Iceberg REST catalog that has several. */
  readonly warehouse?: string;
  /** The environment variable that holds that catalog's token. */
  readonly tokenVariable?: string;
}

export const VARIABLE_NAME = /^[A-Z_][A-Z0-9_]{0,63}$/;
export const GIVE_VARIABLE = 'Give the name of an environment variable, in capitals, and not the token.';

const lakePath = z.pipe(
  text,
  z.transform((path): Lake => ({ path })),
);

const lakeSchema = z.strictObject({
  path: text,
  name: maybeText,
  owner: maybeText,
  subject: maybeText,
  exclude: z.optional(z.array(text)),
  inherit: z.optional(z.boolean()),
  replaces: z.optional(z.array(z.strictObject({ path: text, digest: text, shared: z.optional(z.boolean()) }))),
  allow: z.optional(z.array(text)),
  warehouse: maybeText,
  tokenVariable: z.optional(matching(VARIABLE_NAME, GIVE_VARIABLE)),
  ...readOptionsShape,
});

export const lake = z.union([lakePath, lakeSchema]);
