import { type Column, findColumn, namesOf } from '@cadastre/contract/columns';
import { chosenType } from '@cadastre/contract/read-options';
import type { Finding, Survey } from '@cadastre/contract/survey';
import { fold } from '@cadastre/core/text';
import type { Parts } from '../files/reading.ts';
import type { TableLocation, TablePlan } from '../tables/format.ts';
import { formatsOf } from '../tables/formats.ts';
import { type MergedColumn, nameFindings, undecodableColumns } from './merge.ts';

interface Settled extends MergedColumn {
  readonly isChosen?: boolean;
}

/** A column that the files hold, after what the user, the table's metadata or a contract says of it. */
function settled(table: TableLocation, plan: TablePlan, column: MergedColumn): Settled {
  const promised = findColumn(plan.columns ?? table.declared ?? [], column.name);
  const name = promised?.name ?? column.name;
  const { isText } = formatsOf(plan).file;
  if (promised && !promised.isOpen && isText && !chosenType(table.options, name))
    return {
      ...promised,
      remark: column.remark?.replace(`reads as ${column.type}`, () => `reads as ${promised.type}`),
    };
  // The readers of text files take a chosen type themselves, since they have to parse each value as it.
  const chosen = isText && !column.refusal ? undefined : chosenType(table.options, name);
  if (chosen && !findColumn(plan.columns ?? [], name)?.refusal) return { name, type: chosen, isChosen: true };
  if (!promised || !plan.columns) return { ...column, name };
  return { ...promised, remark: promised.type === column.type ? column.remark : undefined };
}

/** A table's columns in order, with those that are refused or chosen, and the findings on them. */
export function tableColumns(
  table: TableLocation,
  plan: TablePlan,
  parts: Parts,
  stored: readonly MergedColumn[],
  key: readonly (Column & { readonly derived?: unknown })[],
): Pick<Survey, 'columns' | 'unreadable' | 'chosen' | 'findings'> {
  const declared = plan.columns ?? table.declared ?? [];
  const order = declared.length ? namesOf(declared) : (parts.schemas[0]?.order ?? []);
  const places = new Map(order.map((name, i) => [fold(name), i] as const).reverse());
  const place = ({ name }: Column): number => places.get(fold(name)) ?? order.length;
  const undecodable = undecodableColumns(parts);
  const carried = (plan.columns?.map((column): MergedColumn => findColumn(stored, column.name) ?? column) ?? stored)
    .filter(({ name }) => !findColumn(key, name))
    .map((column) => settled(table, plan, column))
    .map((column) => ({ ...column, refusal: undecodable.get(fold(column.name)) ?? column.refusal }))
    .sort((a, b) => place(a) - place(b));
  const plain = carried.map(({ refusal, remark, isChosen, ...column }) => column);
  const unreadable = carried.flatMap(({ name, refusal }) => (refusal ? { name, message: refusal } : []));
  const chosen = namesOf(carried.filter(({ isChosen }) => isChosen));
  const typeFindings = ({ refusal, remark }: Settled): Finding[] => {
    if (refusal) return [{ code: 'unreadable-column', message: refusal.replace(/^C/, 'c').replace(/\.$/, '') }];
    return remark ? [{ code: 'mixed-types', message: remark }] : [];
  };
  return {
    columns: [...plain, ...key.filter(({ derived }) => !derived)].sort((a, b) => place(a) - place(b)),
    ...(unreadable.length > 0 && { unreadable }),
    ...(chosen.length > 0 && { chosen }),
    findings: carried.flatMap((column) => [...nameFindings(parts, column), ...typeFindings(column)]),
  };
}
