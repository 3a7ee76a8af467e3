import { few } from '@cadastre/core/text';
import type { LineageTrace } from '@cadastre/operations/catalog/lineage';
import type { Block, ReportTable } from '@cadastre/output/document';
import { titled } from './change-report.ts';

const KINDS = { asset: 'asset', reference: 'entity', union: 'union', external: 'not catalogued' };

const unlessEmpty = (table: ReportTable, otherwise = ''): Block => (table.rows.length > 0 ? table : otherwise);

function tableBlocks({ name, tables, jobs, columns }: LineageTrace): Block[] {
  const side = (title: string): Block =>
    unlessEmpty(
      {
        head: [title, 'Steps', 'Kind', 'Owner', 'Through'],
        rows: tables
          .filter(({ direction }) => direction === title.toLowerCase())
          .map((one) => [one.name, one.distance, KINDS[one.kind], one.owner, one.job ?? one.through]),
      },
      `No table is known to be ${title.toLowerCase()} of ${name}.`,
    );
  return [
    side('Upstream'),
    side('Downstream'),
    unlessEmpty({
      head: ['Job', 'Side', 'Last run'],
      rows: jobs.map(({ id, direction, lastRun }) => [id, direction, lastRun && `${lastRun.state} ${lastRun.at}`]),
    }),
    columns.length > 0 ? 'To follow a column, give --column and its name.' : '',
  ];
}

function columnBlocks({ name, tables, columns }: LineageTrace, column: string): Block[] {
  const traced = new Set(columns.flatMap(({ from, to }) => [from, to]));
  const others = tables.flatMap((one) => (one.distance === 1 && !traced.has(one.name) ? one.name : []));
  return [
    unlessEmpty(
      {
        head: ['Side', 'Steps', 'From', 'Column', 'To', 'Column'],
        rows: columns.map(({ direction, distance, from, fromColumn, to, toColumn, isIndirect }) => [
          direction,
          distance,
          from,
          fromColumn,
          to,
          toColumn === null ? '(chooses rows)' : `${toColumn}${isIndirect ? ' (indirect)' : ''}`,
        ]),
      },
      `No manifest or event gives lineage for ${column} of ${name}.`,
    ),
    others.length > 0 ? `Nothing is recorded of this column for ${few(others)}.` : '',
  ];
}

export function lineageBlocks(trace: LineageTrace, column?: string): Block[] {
  return [
    { heading: trace.name },
    ...(column === undefined ? tableBlocks(trace) : columnBlocks(trace, column)),
    ...titled('The lineage in these files may be missing', trace.problems),
  ];
}
