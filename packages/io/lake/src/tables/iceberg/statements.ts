import type { KeyColumn } from '@cadastre/cost/key';
import { keyOf } from '@cadastre/cost/prune';
import { columnsOfTerm } from '@cadastre/cost/row-order';
import type { LayoutRequest } from '../format.ts';
import { bytesOfRows, sparkName, sparkText } from '../spark-sql.ts';

function partitionField({ name, derived }: KeyColumn): string {
  if (!derived) return sparkName(name);
  const [{ transform }, source] = [derived, sparkName(derived.source.name)];
  if (typeof transform === 'string') return `${transform}s(${source})`;
  if (typeof transform === 'number') return `bucket(${transform}, ${source})`;
  return transform.kind === 'hour' ? `hours(${source})` : `${transform.kind}(${transform.size}, ${source})`;
}

export function icebergStatements({ name, survey, layout }: LayoutRequest): string[] {
  const table = name.map(sparkName).join('.');
  const rewrite = (...more: string[]): string =>
    `CALL system.rewrite_data_files(${[`table => ${sparkText(table)}`, ...more].join(', ')})`;
  if (!layout) return [rewrite()];
  const [was, { key, orderBy = [], rowGroupRows, fileRows, bloomFilters = [] }] = [keyOf(survey), layout];
  const onlyIn = (some: readonly KeyColumn[], others: readonly KeyColumn[]): string[] =>
    some.map(partitionField).filter((field) => !others.map(partitionField).includes(field));
  const properties = [
    ...(fileRows ? [['write.target-file-size-bytes', bytesOfRows(fileRows, survey)]] : []),
    ...(rowGroupRows ? [['write.parquet.row-group-size-bytes', bytesOfRows(rowGroupRows, survey)]] : []),
    ...bloomFilters.map((column) => [`write.parquet.bloom-filter-enabled.column.${column.name}`, true]),
  ].map((pair) => pair.map((part) => sparkText(String(part))).join(' = '));
  const sorted = orderBy.flatMap(columnsOfTerm).map((column) => sparkName(column.name));
  const changes = [
    ...onlyIn(was, key).map((field) => `DROP PARTITION FIELD ${field}`),
    ...onlyIn(key, was).map((field) => `ADD PARTITION FIELD ${field}`),
    ...(sorted.length > 0 ? [`WRITE ORDERED BY ${sorted.join(', ')}`] : []),
    ...(properties.length > 0 ? [`SET TBLPROPERTIES (${properties.join(', ')})`] : []),
  ];
  return [
    ...changes.map((change) => `ALTER TABLE ${table} ${change}`),
    rewrite(...(sorted.length > 0 ? ["strategy => 'sort'"] : []), "options => map('rewrite-all', 'true')"),
  ];
}
