/** A number is shown with thousands separators, aligned right. */
export type Cell = string | number | bigint | null | undefined;

export interface ReportTable {
  readonly head: readonly string[];
  readonly rows: readonly (readonly Cell[])[];
}

/** A piece of a report: a heading, a paragraph, some lines of their own, or a table. */
export type Block = { readonly heading: string } | string | { readonly items: readonly string[] } | ReportTable;

/** Text that is safe to show: control characters from data cannot move the cursor or break a line. */
export function printable(text: string): string {
  return text.replace(/[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, (char) =>
    char < ' ' ? JSON.stringify(char).slice(1, -1) : `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

export function isNumber(cell: unknown): cell is number | bigint {
  return typeof cell === 'number' || typeof cell === 'bigint';
}
