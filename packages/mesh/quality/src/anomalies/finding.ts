import type { Contract } from '@cadastre/contract/contract';
import { grouped } from '@cadastre/core/text';
import type { AnomalyKind, Cause } from '../checks/model.ts';
import type { Range } from './expected.ts';

/** Something odd in a table's series. */
export interface Anomaly {
  readonly column?: string;
  /** Where it begins, as in `2024-01-31`. It names the anomaly from run to run. */
  readonly period: string;
  readonly observed: number;
  readonly expected: Range;
  readonly message: string;
  readonly cause?: Cause;
}

/** What one kind of check found. A table with no series of that kind has none. */
export interface Judgement {
  readonly kind: AnomalyKind;
  readonly anomalies: readonly Anomaly[];
  /** What to say if there is no anomaly. */
  readonly usual: Pick<Anomaly, 'message'> & Partial<Pick<Anomaly, 'observed' | 'expected'>>;
}

/** Whether a contract turns anomalies off, or names the period as odd for a known reason. */
export function isIgnored({ period }: Anomaly, { anomalies }: Partial<Contract> = {}): boolean {
  if (typeof anomalies !== 'object') return anomalies === false;
  return (anomalies.ignore ?? []).some((ignored) => period.startsWith(ignored));
}

export const percent = (share: number): string => `${Number((100 * share).toPrecision(3))}%`;

export function rangeText(kind: AnomalyKind, { min, max }: Range): string {
  return [min, max].map((end) => (kind === 'null_jump' ? percent(end) : grouped(end))).join(' to ');
}
