import { findColumn } from '@cadastre/contract/columns';
import { distinct, groupBy } from '@cadastre/core/collections';
import { fold } from '@cadastre/core/text';
import type { Catalog } from '../catalog.ts';
import type { Entry } from '../entry.ts';
import { inputName } from '../products/majors.ts';
import type { ColumnEdge } from './columns.ts';
import type { Flow } from './events/record.ts';
import type { Edge } from './graph.ts';
import type { LineageNodes } from './nodes.ts';

/** From a product's manifest. A column that it uses, and that feeds none of its own, chooses its rows. */
export function productColumns(catalog: Catalog, entry: Entry, nodes: LineageNodes): ColumnEdge[] {
  const { sources = {}, uses = {} } = entry.columnLineage ?? {};
  const edge = (input: string, fromColumn: string, toColumn: string | null, isIndirect = false): ColumnEdge => {
    const from = nodes.referredTo(inputName(catalog, entry.madeFrom, input)).name;
    return { from, fromColumn, to: entry.name, toColumn, isIndirect };
  };
  const feeding = Object.entries(sources).flatMap(([own, from]) =>
    from.map(({ input, column, isIndirect }) => edge(input, column, own, isIndirect)),
  );
  const sourceOf = ({ from, fromColumn }: ColumnEdge): string => JSON.stringify([from, fold(fromColumn)]);
  const fed = new Set(feeding.map(sourceOf));
  const used = Object.entries(uses).flatMap(([input, columns]) => columns.map((one) => edge(input, one, null, true)));
  return [...feeding, ...used.filter((one) => !fed.has(sourceOf(one)))];
}

/** From a flow whose datasets have been given their tables' names. */
export function reportedColumns({ inputs, outputs, columns }: Flow, job?: string): ColumnEdge[] {
  return columns.flatMap(([output, toColumn, sources]) =>
    sources.map(([input, fromColumn, isIndirect]) => ({
      from: inputs[input] as string,
      fromColumn,
      to: outputs[output] as string,
      toColumn,
      isIndirect: isIndirect || toColumn === null,
      ...(job !== undefined && { job }),
    })),
  );
}

/** Leads each column that is read of a union on to the members that have it. */
export function unionColumns(catalog: Catalog, members: readonly Edge[], known: readonly ColumnEdge[]): ColumnEdge[] {
  const read = groupBy(known, ({ from }) => from);
  return members.flatMap(({ from, to }) =>
    distinct(read.get(to) ?? [], ({ fromColumn }) => fold(fromColumn)).flatMap(({ fromColumn: toColumn }) => {
      const own = findColumn(catalog.named(from)[0]?.columns ?? [], toColumn);
      return own ? { from, fromColumn: own.name, to, toColumn, isIndirect: false } : [];
    }),
  );
}
