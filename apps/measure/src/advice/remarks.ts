import type { Remark } from '@cadastre/advisor/advice/workload';
import { sum } from '@cadastre/core/collections';
import { clipped, count, grouped } from '@cadastre/core/text';
import type { Block } from '@cadastre/output/document';

const MOST_REMARKS = 20;

export function remarks(title: string, all: readonly Remark[]): Block[] {
  if (all.length === 0) return [];
  const rest = all.length - MOST_REMARKS;
  return [
    {
      heading: `${title}: ${count(
        sum(all, ({ times }) => times),
        'statement',
      )}`,
    },
    {
      items: all
        .slice(0, MOST_REMARKS)
        .flatMap(({ place, sql, times, reason }) => [
          `${place}${times > 1 ? ` (${grouped(times)} times)` : ''}: ${clipped(reason, 200)}`,
          `  ${clipped(sql.replace(/\s+/g, ' '), 100)}`,
        ]),
    },
    rest > 0 ? `${grouped(rest)} more can be seen with --json.` : '',
  ];
}
