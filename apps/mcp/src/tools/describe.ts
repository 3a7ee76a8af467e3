import { requireTable } from '@cadastre/catalog/unions';
import { pageOf } from '@cadastre/operations/agent/bounded';
import { describeTable, descriptionSchema } from '@cadastre/views/description';
import { z } from 'zod';
import { limit, offset, paged, tool, word } from '../tool.ts';

/** The rest of a description takes room too. */
const COLUMN_BYTES = 40_000;

export const describe = tool({
  title: 'Describe a table',
  description:
    "Gives a table's columns with their types and meanings, its owner, size and partition key, the values that it " +
    'covers, the columns that it joins on, and its health. Call it before writing SQL: a filter on the partition key ' +
    'saves the most reading, and a column marked as withheld cannot be queried. limit and offset page its columns.',
  input: z.strictObject({ asset: word.describe('The name of an asset or a union'), limit: limit(200, 1000), offset }),
  output: descriptionSchema.extend(paged),

  async run({ asset, ...paging }, { catalog }) {
    const snapshot = await catalog.snapshot();
    const described = describeTable(snapshot, requireTable(snapshot.catalog, asset));
    const { items, ...place } = pageOf(described.columns, paging, COLUMN_BYTES);
    return { ...described, columns: items, ...place };
  },
});
