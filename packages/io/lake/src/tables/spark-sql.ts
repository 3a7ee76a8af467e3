import type { Survey } from '@cadastre/contract/survey';

export const sparkName = (name: string): string => `\`${name.replaceAll('`', '``')}\``;

export const sparkText = (text: string): string => `'${text.replace(/['\\]/g, '\\$&')}'`;

/** Spark's writers take sizes in bytes. */
export const bytesOfRows = (rows: number, table: Survey): number => Math.ceil((rows * table.bytes) / table.rows);
