import type { Contract, Deprecation } from './contract.ts';

/** Of a field or of a whole contract. */
export function deprecationOf({
  deprecated,
  status,
}: Pick<Contract, 'deprecated' | 'status'>): Deprecation | undefined {
  if (typeof deprecated === 'object') return deprecated;
  return deprecated || status === 'deprecated' || status === 'retired' ? {} : undefined;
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
