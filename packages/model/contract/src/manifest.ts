import { check, problemsError } from '@cadastre/core/problems';
import { z } from 'zod';
import { type Contract, contractSchema } from './contract.ts';
import { parseStored } from './format-version.ts';
import { staysInside } from './package-layout.ts';
import { type QuestionSpec, questionSchema } from './question.ts';
import type { Coverage, InlineSurvey } from './survey.ts';

const JS_TYPES = ['string', 'number', 'bigint', 'boolean', 'Date', 'list', 'unknown'] as const;
export type JsType = (typeof JS_TYPES)[number];

export const MODES = ['replace', 'partitions', 'append'] as const;
export type Mode = (typeof MODES)[number];

/** An input as it was when a product was made from it. */
export interface InputVersion {
  readonly name: string;
  /** Its package's version, if it has one. */
  readonly version: string | null;
  readonly fingerprint: string;
  /** Of a scanned table whose entry lagged behind its files, the entry's fingerprint. */
  readonly catalogued?: string;
}

export interface ColumnSource {
  readonly input: string;
  readonly column: string;
  /** Its values are only counted, or choose or order rows, so they do not show in the result. */
  readonly isIndirect?: boolean;
}

/** How a product's columns depend on those of its inputs. */
export interface ColumnLineage {
  /** The columns that it needs of each input. Of an input that is not listed, it may need any. */
  readonly uses: Readonly<Record<string, readonly string[]>>;
  /** What each of its own columns is made from, where that is known. */
  readonly sources: Readonly<Record<string, readonly ColumnSource[]>>;
}

/** What `publish` writes beside a product's files: its contract, and what was measured of them. */
export interface Manifest {
  readonly formatVersion: number;
  readonly name: string;
  readonly subject: string;
  /** The package that publishes it, where there is one. */
  readonly package?: { readonly name: string; readonly version: string };
  readonly contract: Contract;
  /** For each dimension whose values the schema lists, those values. */
  readonly listed: Readonly<Record<string, readonly string[]>>;
  /** The questions that the partition key was chosen for. */
  readonly questions?: Readonly<Record<string, QuestionSpec>>;
  /** What the package's reader gives for each column, and whether its `read` is this asset's. */
  readonly reader?: { readonly types: Readonly<Record<string, JsType>>; readonly isDefault?: boolean };
  /** Where the folder of files is kept, if not beside the manifest: an absolute path or a canonical URL. */
  readonly store?: string;
  /** The folder of files, below the store or the manifest's own folder. It may also hold those of other versions. */
  readonly location: string;
  /** A hash of the contract and the files. The same input gives the same fingerprint. */
  readonly fingerprint: string;
  /** Left out for `replace`. */
  readonly mode?: Mode;
  /** Those of the contract's inputs that were assets. */
  readonly inputs?: readonly InputVersion[];
  readonly columnLineage?: ColumnLineage;
  /** How many rows have gone on purpose over the product's life, by its retention or by a drop that was accepted. */
  readonly droppedRows?: number;
  /** A hash of each of the last sets of rows that were appended, so that none is appended twice. */
  readonly batches?: readonly string[];
  readonly survey: InlineSurvey;
}

const size = z.int().min(0);
const value = z.string().nullable();
const columns = z.array(
  z.object({
    name: z.string(),
    type: z.string().regex(/^[A-Z_ ]+(\(\d+,\d+\))?(\[\])*$/, 'This is not a type that a product can have.'),
  }),
);
const inside = z.string().refine(staysInside, {
  error: (issue) => `The path ${JSON.stringify(issue.input)} leaves the package. Publish the product again.`,
});

const coverageSchema: z.ZodType<Coverage> = z.object({
  dimensions: columns,
  combinations: z.array(z.array(value)),
});

export const inputVersionSchema: z.ZodType<InputVersion> = z.object({
  name: z.string(),
  version: z.string().nullable(),
  fingerprint: z.string(),
  catalogued: z.string().optional(),
});

const manifestSchema: z.ZodType<Manifest> = z.object({
  formatVersion: z.int(),
  name: z.string().min(1),
  subject: z.string().min(1),
  package: z.object({ name: z.string(), version: z.string() }).optional(),
  contract: contractSchema,
  listed: z.record(z.string(), z.array(z.string())),
  questions: z.record(z.string(), questionSchema).optional(),
  reader: z.object({ types: z.record(z.string(), z.enum(JS_TYPES)), isDefault: z.boolean().optional() }).optional(),
  store: z
    .string()
    .refine(
      (path) => /^((s3|gs|abfss):\/\/|\/|[a-z]:\/)/i.test(path) && !path.split(/[\\/]/).includes('..'),
      'Expected an absolute path or an s3://, gs:// or abfss:// URL.',
    )
    .optional(),
  location: inside,
  fingerprint: z.string(),
  mode: z.enum(MODES).optional(),
  inputs: z.array(inputVersionSchema).optional(),
  columnLineage: z
    .object({
      uses: z.record(z.string(), z.array(z.string())),
      sources: z.record(
        z.string(),
        z.array(z.object({ input: z.string(), column: z.string(), isIndirect: z.boolean().optional() })),
      ),
    })
    .optional(),
  droppedRows: size.optional(),
  batches: z.array(z.string()).optional(),
  survey: z.object({
    format: z.literal('parquet'),
    partitionKey: z.array(z.string()),
    columns,
    rows: size,
    bytes: size,
    schemas: z.array(z.object({ columns })),
    files: z.array(
      z.object({
        path: inside,
        bytes: size,
        sha256: z.string().optional(),
        rows: size,
        schema: size,
        partition: z.array(value),
        stats: z.array(z.tuple([value, value, size.nullable()]).nullable()),
        coverage: coverageSchema.optional(),
      }),
    ),
    rejected: z.tuple([]),
    findings: z.tuple([]),
  }),
});

export function parseManifest(text: string, file: string): Manifest {
  const result = check(manifestSchema, parseStored('manifest', text, file, 'Publish the product again.'));
  if ('problems' in result) throw problemsError(result.problems, () => file);
  const { files, schemas, partitionKey } = result.value.survey;
  const odd = files.findIndex(({ schema, partition }) => !schemas[schema] || partition.length !== partitionKey.length);
  if (odd >= 0) {
    const message = 'This file does not fit the schemas or the key. Publish the product again.';
    throw problemsError([{ path: ['survey', 'files', odd], message }], () => file);
  }
  return result.value;
}
