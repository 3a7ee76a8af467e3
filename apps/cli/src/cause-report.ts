import { groupBy } from '@cadastre/core/collections';
import { count, grouped } from '@cadastre/core/text';
import type { Block } from '@cadastre/output/document';
import { downstreamText, labelOf } from '@cadastre/quality/checks/labels';
import type { OwnedResult } from '@cadastre/quality/checks/model';
import { titled } from './change-report.ts';

const MOST_SHOWN = 3;

function listText(items: readonly string[], total: number): string {
  return items.slice(0, MOST_SHOWN).join(', ') + (total > MOST_SHOWN ? ` and ${grouped(total - MOST_SHOWN)} more` : '');
}

function causeLines({ cause }: OwnedResult): string[] {
  // A missing partition's message says it all.
  if (!cause || (cause.fileCount === 0 && !cause.query)) return [];
  const { partitions, partitionCount, files, fileCount, query } = cause;
  return [
    partitions.length ? `${count(partitionCount, 'partition')}: ${listText(partitions, partitionCount)}` : [],
    files.length ? `${count(fileCount, 'file')}: ${listText(files, fileCount)}` : [],
    query?.split(/\r?\n/).map((line, i) => `${i ? '      ' : 'query:'} ${line}`) ?? [],
  ].flat();
}

/** Where each failure's rows are, and once for each entity what is made from it. */
export function causeBlocks(checks: readonly OwnedResult[]): Block[] {
  const failures = checks.filter(({ status }) => status === 'failed');
  return [...groupBy(failures, ({ entity }) => entity)].flatMap(([entity, own]) => [
    ...own.flatMap((check) => titled(`${entity}, ${labelOf(check)}`, causeLines(check))),
    ...(own[0].downstream?.length ? [`Downstream of ${entity}: ${downstreamText(own[0])}.`] : []),
  ]);
}
