import { type Column, namesOf } from '@cadastre/contract/columns';
import { keyId } from '@cadastre/cost/key';
import { keyOf } from '@cadastre/cost/prune';
import { columnsOfTerm } from '@cadastre/cost/row-order';
import type { LayoutRequest } from '../format.ts';
import { bytesOfRows, sparkName } from '../spark-sql.ts';

const listOf = (columns: readonly Column[]): string => namesOf(columns).map(sparkName).join(', ');

export function deltaStatements({ location, survey, layout }: LayoutRequest): string[] {
  const table = `delta.${sparkName(location)}`;
  const { key = keyOf(survey), orderBy = [], fileRows } = layout ?? {};
  const partitioned = key.length > 0 ? ` PARTITIONED BY (${listOf(key)})` : '';
  return [
    // No statement alters a Delta table's partition columns. Replacing it keeps its history.
    keyId(key) !== keyId(keyOf(survey)) &&
      `CREATE OR REPLACE TABLE ${table} USING DELTA${partitioned} AS SELECT * FROM ${table}`,
    fileRows !== undefined && `SET spark.databricks.delta.optimize.maxFileSize = ${bytesOfRows(fileRows, survey)}`,
    `OPTIMIZE ${table}${orderBy.length > 0 ? ` ZORDER BY (${listOf(orderBy.flatMap(columnsOfTerm))})` : ''}`,
  ].filter((statement) => typeof statement === 'string');
}
