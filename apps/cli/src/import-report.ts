import { groupBy } from '@cadastre/core/collections';
import { count, few, grouped } from '@cadastre/core/text';
import type { Block } from '@cadastre/output/document';
import type { ImportReport } from '@cadastre/quality/standards';
import { titled } from './change-report.ts';
import { lossBlocks } from './loss-report.ts';

function reviewBlocks({ entities }: ImportReport): Block[] {
  return titled(
    'To review',
    entities.flatMap(({ entity, review }) => review.map((line) => `${entity}: ${line}`)),
  );
}

function standardBlocks(result: ImportReport): Block[] {
  const { entities, notCarried } = result;
  return [
    ...lossBlocks(notCarried),
    ...reviewBlocks(result),
    entities.length ? `Wrote ${count(entities.length, 'entity file')}: ${few(entities.map((one) => one.file))}.` : '',
  ];
}

function dbtBlocks(result: ImportReport): Block[] {
  const { entities, notCarried, removed = [], conflicts = [], lockFile } = result;
  const reasons = [...groupBy(notCarried, ({ message }) => message)];
  const changed = (change: string) => entities.filter((one) => one.change === change);
  const changes = Object.entries({ Added: changed('added'), Updated: changed('updated'), Removed: removed }).flatMap(
    ([verb, own]) =>
      own.length
        ? `${verb}: ${few(
            own.map(({ entity }) => entity),
            12,
          )}`
        : [],
  );
  const tied = entities.filter(({ table }) => table).length;
  return [
    ...titled(
      'Not carried over',
      reasons.map(
        ([reason, own]) =>
          `${few(
            own.map(({ path }) => path),
            3,
          )}: ${reason}`,
      ),
    ),
    ...titled(
      'Changed both here and in dbt; the file keeps its own',
      conflicts.map(({ file, path, message }) => `${file}: ${path}: ${message}`),
    ),
    ...reviewBlocks(result),
    {
      items: [
        ...(changes.length ? changes : ['No entity file changed.']),
        `${count(entities.length, 'entity', 'entities')} from dbt, ${grouped(tied)} with an asset.` +
          (tied < entities.length ? ' The others are checked once their tables are scanned.' : ''),
        `Commit ${lockFile} with the entity files: the next import needs it to keep your edits.`,
      ],
    },
  ];
}

export function importBlocks(result: ImportReport): Block[] {
  return result.lockFile ? dbtBlocks(result) : standardBlocks(result);
}
