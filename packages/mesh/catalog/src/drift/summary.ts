import { sum } from '@cadastre/core/collections';
import { count, grouped } from '@cadastre/core/text';
import type { DriftReport } from './drift.ts';

// The web app gives this too, so this file does no I/O.

/** The totals of a comparison with storage, in a sentence or two. */
export function driftSummary({ entries, stale, unchecked, behind, partial = [] }: DriftReport): string {
  const others = new Set([...stale, ...unchecked].map(({ asset }) => asset));
  const inPart = partial.filter(({ asset }) => !others.has(asset)).length;
  const unreadable = unchecked.filter(({ refused }) => refused).length;
  const totals = [
    `${grouped(entries - others.size - inPart)} true`,
    `${grouped(stale.length)} stale`,
    inPart ? `${grouped(inPart)} read only in part` : [],
    unreadable ? `${grouped(unreadable)} unreadable` : [],
    `${grouped(unchecked.length - unreadable)} unchecked`,
  ];
  const products = new Set(behind.map(({ asset }) => asset)).size;
  const lagging = products ? ` ${count(products, 'product is', 'products are')} behind.` : '';
  return `${count(entries, 'entry', 'entries')}: ${totals.flat().join(', ')}.${lagging}`;
}

/** One report of a server's pages. */
export function joinPages(pages: readonly DriftReport[]): DriftReport {
  const partial = pages.flatMap((page) => page.partial ?? []);
  return {
    entries: sum(pages, ({ entries }) => entries),
    stale: pages.flatMap(({ stale }) => stale),
    unchecked: pages.flatMap(({ unchecked }) => unchecked),
    behind: pages.flatMap(({ behind = [] }) => behind),
    ...(partial.length > 0 && { partial }),
  };
}
