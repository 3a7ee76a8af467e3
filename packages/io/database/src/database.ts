import { InputError } from '@cadastre/core/errors';
/** A value in a row or a parameter. A BIGINT is read as a number where that is exact, and JSON as its text. */
export type Cell = string | number | bigint | boolean | null;

export type Row = Cell[];

/** Statements number their parameters from `$1`. One without parameters may be several, in `run`. */
export interface Session {
  rows<R extends Row = Row>(sql: string, parameters?: readonly Cell[]): Promise<R[]>;
  /** Rows in batches, without holding them all. */
  stream<R extends Row = Row>(sql: string, parameters?: readonly Cell[]): AsyncIterable<R[]>;
  /** `streamBytes`, for a database that can do it without decoding the text. */
  bytes?(sql: string, parameters?: readonly Cell[]): AsyncIterable<Buffer>;
}

export interface Reader extends Session {
  release(): Promise<void>;
}

export interface Transaction extends Session {
  /** Gives the number of rows changed. */
  run(sql: string, parameters?: readonly Cell[]): Promise<number>;
  /** Adds rows in bulk. Each has every column of the table, in its order. */
  insert(table: string, rows: Iterable<readonly Cell[]>): Promise<void>;
}

export interface ReadOptions {
  /** Stops the running statement, which then throws the signal's reason. */
  readonly signal?: AbortSignal;
  /** All statements see one moment. They must then run one after another. */
  readonly snapshot?: boolean;
  /** The statements may be long, so they wait their turn and leave room for look-ups. */
  readonly scan?: boolean;
}

export interface Database {
  readonly kind: 'duckdb' | 'postgres';
  /** Its file, or its address without the password. */
  readonly name: string;
  reader(options?: ReadOptions): Promise<Reader>;
  /** Commits if the action returns. Transactions run one at a time, across all processes that use this schema. */
  write<T>(action: (transaction: Transaction) => Promise<T>, signal?: AbortSignal): Promise<T>;
  /** A transaction of one statement, which may take fewer round trips. */
  writeOne(sql: string, parameters: readonly Cell[]): Promise<void>;
  close(): Promise<void>;
}

export async function read<T>(
  database: Pick<Database, 'reader'>,
  action: (session: Session) => Promise<T>,
  options?: ReadOptions,
): Promise<T> {
  const reader = await database.reader(options);
  try {
    return await action(reader);
  } finally {
    await reader.release();
  }
}

/** The text of a query's only column, joined, as UTF-8 in pieces of whole rows. No row may be null. */
export async function* streamBytes(
  session: Session,
  sql: string,
  parameters?: readonly Cell[],
): AsyncGenerator<Buffer> {
  if (session.bytes) return yield* session.bytes(sql, parameters);
  for await (const rows of session.stream<[string]>(sql, parameters))
    yield Buffer.from(rows.map(([text]) => text).join(''));
}

export function exactInteger(value: bigint): number | bigint {
  return value >= Number.MIN_SAFE_INTEGER && value <= Number.MAX_SAFE_INTEGER ? Number(value) : value;
}

/** The address without its password or options. Throws if it is not one of PostgreSQL. */
export function shownAddress(address: string): string {
  if (!/^postgres(ql)?:\/\//i.test(address) || !URL.canParse(address)) {
    throw new InputError(
      'Give an address as postgres://user:password@host:5432/database, with special characters in the password as %xx.',
    );
  }
  const { protocol, username, host, pathname } = new URL(address);
  return `${protocol}//${username && `${username}@`}${host}${pathname}`;
}
