import type { Column } from '@cadastre/contract/columns';
import type { Engine } from './engine.ts';
import { identifier } from './quote.ts';

export interface Content {
  readonly rows: number;
  /** The same for the same rows in any order. It is for comparing within one run, and is not stored. */
  readonly checksum: string;
}

export async function contentOf(engine: Engine, relation: string, columns: readonly Column[]): Promise<Content> {
  // Hashing the combined hash again keeps values that swap rows from cancelling out in the sum.
  const row = `hash(hash(${columns.map(({ name }) => identifier(name)).join(', ')}))`;
  const [[rows, total] = []] = await engine.texts(`SELECT count(*), sum(${row}) FROM (${relation})`);
  return {
    rows: Number(rows),
    checksum: BigInt.asUintN(64, BigInt(total ?? 0))
      .toString(16)
      .padStart(16, '0'),
  };
}
