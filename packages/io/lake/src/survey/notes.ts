import type { FileContent, Finding } from '@cadastre/contract/survey';
import { groupBy } from '@cadastre/core/collections';
import { count } from '@cadastre/core/text';
import type { Parts } from '../files/reading.ts';

type StoredNote = NonNullable<FileContent['notes']>[number];

export interface Note extends StoredNote {
  /** Notes with the same topic and column make one finding. */
  readonly topic?: string;
  /** What the file says of itself does not apply among the table's other files. It is kept, because those can change. */
  readonly isMoot?: boolean;
  /** It comes from comparing the table's files, and is made anew each time. */
  readonly isSettled?: boolean;
}

/** One finding for each kind of note on text files, with the first file that has it. */
export function noteFindings({ files }: Parts, code: Finding['code']): Finding[] {
  const notes = files
    .filter(({ notes }) => notes)
    .flatMap(({ path, notes = [] }) => notes.flatMap((note: Note) => (note.isMoot ? [] : { path, ...note })));
  return [...groupBy(notes, ({ column, topic }) => JSON.stringify([column, topic])).values()].map(
    ([first, ...more]) => ({
      code,
      message: `${first.path}: ${first.message}${more.length ? ` (and likewise in ${count(more.length, 'more file')})` : ''}`,
    }),
  );
}
