import { at } from '@cadastre/core/collections';
import type { ImportBatch, ImportOutcome } from '../api.ts';
import { RegistryError } from '../errors.ts';
import type { Change } from '../store/change.ts';
import type { FileRow } from '../store/dialect.ts';
import { keysOf, noteKeys } from '../store/file-rows.ts';
import { Draft, filesBetween } from './draft.ts';
import type { CopiedFile } from './load.ts';
import { Import } from './load-all.ts';
import type { FileEntry } from './read-batch.ts';
import { categoriesDigest } from './stage.ts';

/**
 * Stores a draft whose last batch is `last`, and drops it. Its rows are copied all at once, and then each batch is loaded
 * around them, so that the outcome is that of loading the input's records now.
 */
export async function publish(change: Change, last: ImportBatch): Promise<ImportOutcome> {
  const draft = Draft.of(last.source, change.user);
  const batches = await draft.batches(change.transaction);
  const final = batches.at(-1);
  if (final?.position !== last.position || final.digest !== (last.digest ?? null))
    throw new RegistryError('conflict', 'Another import of the same input came between. Run the import again.');
  const repeated = new Set(await draft.repeatedFiles(change));
  const offset = (await change.takeNumbers(final.filesAfter)) - 1;
  await change.tables.copyDraft(change, draft.prefix, offset, [...repeated]);

  const whole = new Import(change);
  for (const batch of batches) {
    const { position, end, filesBefore, filesAfter } = batch;
    const notes = await draft.notesOf(change, batch);
    const lines = new Array<string>(end - position).fill('');
    for (const [index, line] of notes.lines) lines[index] = line;
    const hasRepeated = notes.files.some((_, i) => repeated.has(filesBefore + i + 1));
    const drafted = hasRepeated ? await filesBetween(change, draft.prefix, filesBefore, filesAfter) : undefined;
    const [copied, entries]: [CopiedFile[], FileEntry[]] = [[], []];
    for (const [i, [index, group, size]] of notes.files.entries()) {
      const [no, common] = [filesBefore + i + 1, at(notes.groups, group)];
      if (repeated.has(no))
        entries.push({ ...common, index, file: drafted?.get(no) as FileRow, parents: [], children: [] });
      else copied.push({ index, no: offset + no, size, retired: common.retired, group: common });
    }
    const rows = () => filesBetween(change, '', offset + filesBefore, offset + filesAfter);
    noteKeys(change, hasRepeated ? keysOf([...(await rows()).values()]) : notes.keys);
    await whole.load(
      { ...last, position, lines, last: batch === final },
      {
        files: copied,
        entries,
        links: notes.links,
        rows,
        meetsCategories: () => notes.categories === categoriesDigest(change.definitions),
      },
    );
  }
  await draft.drop(change);
  return whole.outcome;
}
