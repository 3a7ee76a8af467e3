import { type Column, findColumn } from '@cadastre/contract/columns';
import type { Deprecation } from '@cadastre/contract/contract';
import type { ColumnLineage, InputVersion } from '@cadastre/contract/manifest';
import type { QuestionSpec } from '@cadastre/contract/question';
import type { AssetFormat } from '@cadastre/contract/survey';
import type { TableMetadata } from '@cadastre/contract/table-metadata';
import type { Value } from '@cadastre/contract/values';

/** An asset's identity: its source, and its path below that source. */
export type Origin =
  | { readonly kind: 'lake'; readonly source: string; readonly path: string; readonly loose: boolean }
  | {
      readonly kind: 'package';
      readonly source: string;
      /** The asset's folder, which holds its manifest. */
      readonly path: string;
      /** The folder of the files that were catalogued, below that. */
      readonly version: string;
      /** Where that folder is kept, if not in the package: an absolute path or a URL. */
      readonly store?: string;
    };

export interface DimensionSummary {
  readonly dimension: string;
  readonly count: number;
  /** In order. Of a long list only the first and the last are kept. */
  readonly values: readonly Value[];
}

/** The part of an entry that comes from a survey. */
export interface Measured extends Pick<TableMetadata, 'comments' | 'pathColumns' | 'root'> {
  readonly format: AssetFormat;
  readonly partitionKey: readonly string[];
  readonly files: number;
  readonly rows: number;
  readonly bytes: number;
  /** How many more files cannot be read, if any. */
  readonly unreadFiles?: number;
  readonly columns: readonly Column[];
  /** Each dimension on its own. Which combinations are held is in the survey. */
  readonly coverage: readonly DimensionSummary[];
  readonly readWith?: string;
  /** Names the stored survey. */
  readonly survey: string;
}

export interface Trouble {
  readonly status: 'unchecked' | 'unreadable' | 'diverged';
  readonly at: string;
}

export interface DeclaredColumn extends Column {
  readonly description?: string;
  readonly deprecated?: Deprecation;
  /** Of a product's column, a hash of what is promised of its values. */
  readonly promise?: string;
}

/** What the catalog says of one asset. It is small: what is known of each file is kept apart, in its survey. */
export interface Entry extends Measured {
  readonly name: string;
  readonly origin: Origin;
  readonly owner: string | null;
  readonly description?: string;
  readonly subject?: string;
  readonly package?: { readonly name: string; readonly version: string };
  /** Of an earlier major version, the product's name. */
  readonly product?: string;
  /** The version that its manifest gives, if its package.json gives another. */
  readonly publishedAs?: string;
  /** Its package could not be used at the last build, and `error` says why. The rest of the entry is from before. */
  readonly packageFault?: 'absent' | 'refused';
  /** By its own contract, or by that of a later major version. */
  readonly deprecated?: Deprecation;
  readonly inputs?: readonly string[];
  readonly columnLineage?: ColumnLineage;
  /** Of a product, as its manifest has it. */
  readonly fingerprint?: string;
  /** The inputs as they were when a product was made. */
  readonly madeFrom?: readonly InputVersion[];
  /** The contract's columns, which may differ from those measured. */
  readonly declared?: readonly DeclaredColumn[];
  readonly personal?: readonly string[];
  /** The entity file that describes a scanned asset, with a hash of what was taken from it. */
  readonly entity?: { readonly name: string; readonly digest: string };
  /** The values that the contract lists for a dimension. */
  readonly listed?: Readonly<Record<string, readonly string[]>>;
  /** The questions that a product's key was chosen for. */
  readonly questions?: Readonly<Record<string, QuestionSpec>>;
  /** Of the listing that the survey was made from. */
  readonly digest?: string;
  readonly verifiedAt?: string;
  /** Why the last scan or refresh could not read the table. */
  readonly error?: string;
  /** The table has never been read, so its format and figures say nothing, and `error` says why. */
  readonly refused?: true;
  /** How and when the last scan or refresh ended, unless it left the entry fresh. */
  readonly trouble?: Trouble;
}

/** The asset's folder or file, as the workspace stores locations. No two entries share one. */
export function placeOf({ source, path }: Origin): string {
  if (path === '' || source === '.') return path || source;
  return `${source.replace(/\/$/, '')}/${path}`;
}

/** What a column's contract says of it, or else its table's own comment. */
export function columnDescription(
  { declared = [], comments = {} }: Pick<Entry, 'declared' | 'comments'>,
  name: string,
): string | undefined {
  return findColumn(declared, name)?.description ?? (Object.hasOwn(comments, name) ? comments[name] : undefined);
}

export function subjectOf({ subject, name }: Pick<Entry, 'subject' | 'name'>): string {
  return subject ?? name;
}

/** A product whose key was chosen for no question that anyone wrote down. A scanned table has no way to declare one. */
export function isUnmeasured({ origin, questions = {} }: Entry): boolean {
  return origin.kind === 'package' && Object.keys(questions).length === 0;
}

/** The `readWith` of an entry whose survey was left out of a backup, for the personal values in it. */
export const NO_SURVEY = 'none';

export function lacksSurvey({ readWith }: Entry): boolean {
  return readWith === NO_SURVEY;
}
