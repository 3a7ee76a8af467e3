import type { Column } from '@cadastre/contract/columns';
import type { ReadOptions } from '@cadastre/contract/read-options';
import type {
  ASSET_FORMATS,
  AssetFormat,
  FilePlacement,
  Finding,
  RejectedFile,
  Survey,
} from '@cadastre/contract/survey';
import type { TableMetadata } from '@cadastre/contract/table-metadata';
import type { TableLayout } from '@cadastre/cost/layout';
import type { Storage, StoredFile } from '@cadastre/storage/storage';
import type { FileReader } from '../files/read-files.ts';
import type { Reading } from '../files/reading.ts';

/** Users see a published product and a Spark stream by their files' format. A manifest or a log tells them for what they are. */
export type TableFormatName = (typeof ASSET_FORMATS)[AssetFormat]['table'] | 'product' | 'spark';

/** Where a table's files are, and what is known of it beforehand. */
export interface TableLocation {
  /** At the table's root folder. */
  readonly storage: Storage;
  /** Set where the table's files do not have to tell it. */
  readonly format?: TableFormatName;
  /** For a loose file or a series, such as `orders*`, its name in that folder. */
  readonly file?: string;
  /** It was found by a scan and not named by the user, so its folder may hold other tables below it. */
  readonly shared?: boolean;
  /** The files that a manifest names. No other is the table's. */
  readonly paths?: readonly string[];
  readonly isExcluded?: (path: string) => boolean;
  readonly options?: ReadOptions;
  /** A contract's columns. They give the order, and the types that paths and CSV text do not carry. */
  readonly declared?: readonly Column[];
  /** Columns of personal data, whose values and ranges are not kept. */
  readonly personal?: readonly string[];
  /** Where its metadata may lead, besides its own folder. */
  readonly places?: readonly string[];
  /** What a catalog says of the table now. One that the catalog no longer has is given no metadata. */
  readonly fromCatalog?: {
    readonly commit: string;
    readonly metadata?: unknown;
    /** Asks again, for the metadata with all its snapshots. */
    whole?(): Promise<{ readonly metadata: unknown; readonly metadataLocation?: string } | undefined>;
  };
}

/** A live data file. Its partition values are decoded, but not yet typed. */
export interface PlannedFile extends FilePlacement {
  readonly file: StoredFile;
  /** Where the plan has it already, so that the file need not be opened. */
  readonly content?: Reading;
}

/** Which files are a table's, and where each belongs, before they are measured. */
export interface TablePlan {
  readonly format: AssetFormat;
  readonly key: readonly string[];
  /** Where the table's metadata states them. */
  readonly columns?: readonly (Column & { readonly refusal?: string })[];
  readonly metadata?: TableMetadata;
  readonly files: readonly PlannedFile[];
  readonly rejected: readonly RejectedFile[];
  readonly findings: readonly Finding[];
}

/** What a plan needs to look into files whose names do not tell what they are. */
export interface PlanContext {
  readonly reader: FileReader;
  /** The table's last survey. */
  readonly previous?: Survey;
}

/** The metadata by which a listing shows a table to be of some format. */
export interface Marker {
  /** The format's name in messages. */
  readonly title: string;
  /** Directly below the table's root. */
  readonly folder: string;
  /** Of a path below that folder. By default any file there will do. */
  readonly file?: RegExp;
  /** Without these files the folder has deleted rows, so a pattern for other files, such as `*.json`, does not leave them out. */
  readonly isEssential?: boolean;
}

/** A table whose own engine is to lay it out anew. */
export interface LayoutRequest {
  /** As its engine knows it, as far as that can be told. */
  readonly name: readonly string[];
  readonly location: string;
  readonly survey: Survey;
  /** Left out to merge small files, and no more. */
  readonly layout?: TableLayout;
}

/** What the engine of a table with a log can write, and the statements that make it do so. */
export interface OwnEngine {
  readonly title: string;
  /** It partitions by periods and buckets as well as by columns. */
  readonly derivesKeys: boolean;
  /** `zorder` places rows in files and does not order them there, so that a file is the least that a query can skip. */
  readonly order: 'columns' | 'zorder';
  readonly hasBloomFilters: boolean;
  statements(request: LayoutRequest): Promise<string[]>;
}

/** One version of a table with a log, and what it changed. A count is null where the metadata does not give it. */
export interface Commit {
  readonly version: string;
  readonly at: string | null;
  readonly operation: string | null;
  readonly filesAdded: number | null;
  readonly filesRemoved: number | null;
  /** The rows in those files. A file that was written again without some of its rows counts on both sides. */
  readonly rowsAdded: number | null;
  readonly rowsRemoved: number | null;
  /** Positions or values that were marked as deleted in files that stay. */
  readonly deletes: number | null;
  /** Null if it changes the table's metadata, and the schema before it is not known. */
  readonly changesSchema: boolean | null;
}

/** What makes a set of files a table. Every command loads these, so each imports its planner lazily if that is large. */
export interface TableFormat {
  readonly marker: Marker | null;
  /** The key's values are text in `key=value` folders, so a query has to list only the folders that it could match. */
  readonly hasKeyInPaths: boolean;
  /** Its metadata gives the columns and their types, the key's included. Otherwise they are inferred from the files. */
  readonly statesColumns: boolean;
  /** Why an engine that read the folder as a Hive table would get wrong rows, with the fix. */
  readonly hiveRefusal: string | null;
  /** Cadastre may write the rows in a new layout and switch the catalog to it. */
  readonly isRewritable: boolean;
  /** Set if it is plain Parquet after such a rewrite, which advice therefore leaves to its engine. */
  readonly ownEngine?: OwnEngine;
  /** Why its small files cannot be merged where they are, if it has no engine that does so. */
  readonly compactRefusal?: string;
  /** What the user is told before such a rewrite. */
  readonly rewriteWarning: string | null;
  /** Why a file in the table's folder, which its plan does not mention, is no part of it. */
  reasonToSkip?(path: string): string;
  /** Whether a survey's `commit` is still the table's newest. It opens no file, and lists no data. */
  isAt?(table: TableLocation, commit: string): Promise<boolean>;
  /** Its last versions, newest first, as far back as its metadata goes. It reads no data file. */
  commits?(table: TableLocation, most: number): Promise<Commit[]>;
  /**
   * Says which files are live. A format with metadata takes them from that, and uses the listing only to find the
   * metadata, to stamp the files and to report the others. Throws `UnreadableError` if the rows would come out wrong.
   */
  plan(table: TableLocation, listing: readonly StoredFile[], context: PlanContext): Promise<TablePlan>;
}
