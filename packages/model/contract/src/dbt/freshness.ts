import type { Severity } from '../contract.ts';
import type { DbtNode } from './manifest.ts';

const MINUTES = new Map(Object.entries({ minute: 1, hour: 60, day: 1440, week: 10_080 }));

export function minutesIn(count: unknown, period: unknown): number | undefined {
  const minutes = Number(count) * (MINUTES.get(String(period).toLowerCase()) ?? 0);
  return minutes > 0 && Number.isFinite(minutes) ? minutes : undefined;
}

/** One of `error_after` and `warn_after`. */
export interface AgeLimit {
  readonly key: string;
  readonly severity: Severity;
  readonly definition: string;
  /** Left out, with the reason, if a contract cannot say the same. */
  readonly check: { readonly column: string; readonly minutes: number } | { readonly reason: string };
}

const NAME = '([\\p{L}_][\\p{L}\\p{N}_$]*|"[^"]+"|`[^`]+`)';
const TIME = '(?:timestamp(?:_?n?tz)?|datetime)';
/** A cast to a time is what the freshness check does itself. */
const COLUMN = new RegExp(
  `^(?:${NAME}(?:\\s*::\\s*${TIME})?|cast\\(\\s*${NAME}\\s+as\\s+${TIME}\\s*\\)|timestamp\\(\\s*${NAME}\\s*\\))$`,
  'iu',
);

/** A source's limits on its age, the graver first. */
export function ageLimitsOf(node: DbtNode): AgeLimit[] {
  const freshness = node.kind === 'source' ? (node.freshness ?? node.config.freshness) : undefined;
  if (!freshness) return [];
  const field = node.loaded_at_field ?? node.config.loaded_at_field;
  const query = node.loaded_at_query ?? node.config.loaded_at_query;
  const column = COLUMN.exec(field ?? '')
    ?.slice(1)
    .find(Boolean)
    ?.replace(/^["`]|["`]$/g, '');
  const checkOf = (minutes: number | undefined): AgeLimit['check'] => {
    if (query) return { reason: 'its age comes from a loaded_at_query' };
    if (!field) return { reason: "it has no loaded_at_field, so its age comes from the warehouse's metadata" };
    if (!column) return { reason: 'its loaded_at_field is an expression, and not a column' };
    if (freshness.filter) return { reason: 'its freshness has a filter, and a contract takes the age of all rows' };
    return minutes ? { column, minutes } : { reason: 'its limit is no length of time above zero' };
  };
  const source = [query ?? field, freshness.filter && `where ${freshness.filter}`].filter(Boolean).join(' ');
  return (['error_after', 'warn_after'] as const).flatMap((key): AgeLimit | [] => {
    const { count, period } = freshness[key];
    if (count === undefined || period === undefined) return [];
    return {
      key,
      severity: key === 'error_after' ? 'critical' : 'warning',
      definition: `${count} ${period}${source && ` of ${source}`}`,
      check: checkOf(minutesIn(count, period)),
    };
  });
}
