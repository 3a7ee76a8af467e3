import { parseJson } from '@cadastre/core/json';
import type { Cell } from '@cadastre/database/database';
import type { Change } from './change.ts';
import { addMembers } from './dataset-rows.ts';
import type { FileRow } from './dialect.ts';
import { addNumberedFiles } from './file-rows.ts';
import type { Link } from './links.ts';

/** All that one declaration writes. As JSON it is a row of the table `intake`. */
export interface Declaration {
  readonly files: readonly FileRow[];
  readonly links: readonly Link[];
  readonly dataset?: number;
  readonly audit: readonly Cell[];
}

export const declarationOf = (text: string): Declaration => parseJson(text) as unknown as Declaration;

export async function storeDeclarations(change: Change, declarations: readonly Declaration[]): Promise<void> {
  if (declarations.length === 0) return;
  const all = <T>(part: (one: Declaration) => readonly T[]): T[] => declarations.flatMap(part);
  await addNumberedFiles(
    change,
    all(({ files }) => files),
  );
  await change.transaction.insert(
    'links',
    all(({ links }) => links),
  );
  await change.transaction.insert(
    'audit',
    all(({ audit }) => [audit]),
  );
  await addMembers(
    change,
    all(({ files, dataset }) => (dataset === undefined ? [] : files.map((file) => [dataset, file] as const))),
  );
}

/** Moves the declarations in `intake` to the tables that queries read. */
export async function storeIntake(change: Change): Promise<void> {
  const texts = await change.column<string>(() => 'DELETE FROM intake RETURNING declaration');
  await storeDeclarations(change, texts.map(declarationOf));
}
