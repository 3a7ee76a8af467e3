/** One value, any of several, or a range that includes both ends. */
export type Condition<Value> =
  Value | readonly Value[] | { readonly min?: NonNullable<Value>; readonly max?: NonNullable<Value> };

export type Where<Row> = { readonly [Name in keyof Row]?: Condition<Row[Name]> };

export interface ReadOptions<Row, Selected extends keyof Row> {
  /** Every condition has to hold. Files that cannot match are not opened. */
  readonly where?: Where<Row>;
  /** By default, every column. */
  readonly select?: readonly Selected[];
}

/** What the owner promises. The package's `contract.json` has the same. */
export interface AssetContract {
  readonly entity: string;
  readonly owner: string;
  readonly description?: string;
  readonly fields: readonly { readonly name: string; readonly data_type: string; readonly is_nullable: boolean }[];
}

/** What was measured of the files. The package's `manifest.json` has the same. */
export interface AssetManifest {
  readonly name: string;
  readonly package?: { readonly name: string; readonly version: string };
  readonly fingerprint: string;
  readonly survey: {
    readonly partitionKey: readonly string[];
    readonly rows: number;
    readonly files: readonly { readonly path: string; readonly rows: number; readonly bytes: number }[];
  };
}

export interface Asset<Row> {
  readonly manifest: AssetManifest;
  readonly contract: AssetContract;
  /**
   * Streams the rows, holding one row group at a time.
   *
   * @example
   * for await (const { total } of read({ where: { day: { min: '2024-01-01' } }, select: ['total'] })) sum += total;
   */
  readonly read: <Selected extends keyof Row = keyof Row>(
    options?: ReadOptions<Row, Selected>,
  ) => AsyncGenerator<Pick<Row, Selected>, void>;
}
