import { sameName } from '@cadastre/core/text';
import type { Contract, Deprecation } from './contract.ts';

/** Of a field or of a whole contract. */
export function deprecationOf({
  deprecated,
  status,
}: Pick<Contract, 'deprecated' | 'status'>): Deprecation | undefined {
  if (typeof deprecated === 'object') return deprecated;
  return deprecated || status === 'deprecated' || status === 'retired' ? {} : undefined;
}

/** What is deprecated of a table, each by its name: the whole, and those of its columns that are wanted. */
export function deprecatedParts(
  name: string,
  contract: Contract | undefined,
  columns?: readonly string[],
  whole = deprecationOf(contract ?? {}),
): [string, Deprecation][] {
  const fields = (contract?.fields ?? []).filter(
    (field) => columns?.some((column) => sameName(column, field.name)) ?? true,
  );
  const all = [
    [name, whole] as const,
    ...fields.map((field) => [`${name}.${field.name}`, deprecationOf(field)] as const),
  ];
  return all.flatMap(([what, deprecation]) => (deprecation ? [[what, deprecation]] : []));
}

/** The date is a day in UTC, which has to be over. */
export function isOverdue({ date }: Deprecation, now: Date): boolean {
  return date !== undefined && now.toISOString().slice(0, 10) > date;
}

/** What follows a name in a sentence, without the last full stop. */
export function deprecationText(deprecation: Deprecation, now?: Date): string {
  const { date, successor, reason } = deprecation;
  const until = now && isOverdue(deprecation, now) ? `, and its last day was ${date}` : `, and its last day is ${date}`;
  return [`is deprecated${date ? until : ''}`, reason?.replace(/\.$/, '') ?? [], successor ? `Use ${successor}` : []]
    .flat()
    .join('. ');
}
