import { findingText } from '@cadastre/catalog/products/finding-text';
import type { Account } from '@cadastre/catalog/scan/account';
import type { CatalogChange } from '@cadastre/catalog/scan/changes';
import type { UpdateReport } from '@cadastre/catalog/scan/update';
import { count, few, grouped } from '@cadastre/core/text';
import type { Block } from '@cadastre/output/document';
import { setExit } from './io.ts';

const MOST_LINES = 20;

/** A list under a title, cut short if it is long. */
export function titled(title: string, lines: readonly string[]): Block[] {
  if (lines.length === 0) return [];
  const rest = lines.length - MOST_LINES;
  const shown = [
    ...lines.slice(0, MOST_LINES),
    ...(rest > 0 ? [`… and ${grouped(rest)} more, which --json lists`] : []),
  ];
  return [{ items: [`${title}:`, ...shown.map((line) => `  ${line}`)] }];
}

export function accountBlocks({ seen, catalogued, skipped, failed, reasons }: Account): Block[] {
  const lines = (outcome: string): string[] =>
    reasons
      .filter((reason) => reason.outcome === outcome)
      .map(({ reason, files, paths }) => {
        const named = outcome === 'failed' ? paths.slice(0, 3) : paths.slice(0, 1);
        const more = files > named.length ? ` and ${grouped(files - named.length)} more` : '';
        return `${named.join(', ')}${more}: ${reason}`;
      });
  return [
    ...titled('Skipped', lines('skipped')),
    ...titled('Failed', lines('failed')),
    `${count(seen, 'file')} seen = ${grouped(catalogued)} catalogued + ${grouped(skipped)} skipped + ${grouped(failed)} failed`,
  ];
}

/** A scan has nothing to say of packages. */
type Change = CatalogChange & Partial<Pick<UpdateReport, 'changes' | 'packages'>>;

export function troubleBlocks({ findings, refused, diverged, unchecked, packages = [] }: Change): Block[] {
  const lines = (all: CatalogChange['refused']): string[] => all.map(({ asset, reason }) => `${asset}: ${reason}`);
  return [
    ...titled(
      'Findings',
      findings.map(({ asset, message }) => `${asset}: ${message}`),
    ),
    ...titled('Tables that cannot be read; one that was read before keeps that entry', lines(refused)),
    ...titled('Packages with a fault; the rest are catalogued', packages.map(findingText)),
    ...titled('Diverged', lines(diverged)),
    ...titled('Unchecked; nothing there was removed', lines(unchecked)),
  ];
}

export function changeLines({ added, updated, removed, changes = [] }: Change): string[] {
  const verbs = Object.entries({ Added: added, Updated: updated, Removed: removed });
  return [
    ...verbs.flatMap(([verb, names]) => (names.length ? `${verb}: ${few(names, 12)}` : [])),
    ...changes.map(
      ({ asset, from, to, bump, reaches }) =>
        `${asset}: ${from} → ${to}, ${bump}${reaches.length ? `, reaches ${few(reaches, 12)}` : ''}`,
    ),
  ];
}

export function exitFor({ failed, refused, diverged, unchecked, packages = [] }: Change): void {
  setExit({
    findings: failed + refused.length + diverged.length + packages.length > 0,
    unreachable: unchecked.length > 0,
  });
}
