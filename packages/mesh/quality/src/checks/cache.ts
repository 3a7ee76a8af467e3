import { hash, randomUUID } from 'node:crypto';
import { FORMAT_VERSIONS, storedText } from '@cadastre/contract/format-version';
import { deletesOf, type FileRecord } from '@cadastre/contract/survey';
import type { Value } from '@cadastre/contract/values';
import { at, memoized } from '@cadastre/core/collections';
import type { Surveyed } from '@cadastre/lake/survey/survey-path';
import { replaceFile } from '@cadastre/system/atomic';
import { readIfPresent } from '@cadastre/system/files';

/** For one question, the answer of each file or group of files, by its digest. */
export type Answers = ReadonlyMap<string, Value>;

interface Stored {
  readonly formatVersion: number;
  readonly digests: readonly string[];
  /** For each question, an answer at the place of each digest that has one, and otherwise 0. */
  readonly answers: Readonly<Record<string, readonly (Value | 0)[]>>;
}

export const digestOf = (...facts: unknown[]): string =>
  hash('sha256', JSON.stringify(facts), 'base64url').slice(0, 22);

/** Stands for how a table's files are turned into rows. */
export function readingOf({ storage, survey }: Surveyed): string {
  const { format, readWith, partitionKey, partialKey, columns, chosen, unreadable, mapping } = survey;
  return digestOf(storage.location, format, readWith, partitionKey, partialKey, columns, chosen, unreadable, mapping);
}

/** Gives a digest that changes whenever a file's live rows may have. A file with no stamp never has the same twice. */
export function fileDigests({ survey }: Surveyed): (file: FileRecord) => string {
  const schemaDigest = memoized((index: number) => digestOf(at(survey.schemas, index)));
  return memoized((file: FileRecord) => {
    const { path, bytes, stamp = randomUUID(), schema, partition, partial } = file;
    return digestOf(path, bytes, stamp, deletesOf(file), schemaDigest(schema), partition, partial);
  });
}

/** What an entity's checks found in each file, so that the next run reads only the others. Losing it costs a full run. */
export class CheckCache {
  private readonly kept = new Map<string, Answers>();

  /** With no arguments, it starts empty. */
  constructor(
    private readonly stored?: Stored,
    private readonly text?: string,
  ) {}

  static read(path: string): CheckCache {
    try {
      const text = readIfPresent(path) ?? '';
      const stored: Stored = JSON.parse(text);
      const isSound =
        stored.formatVersion === FORMAT_VERSIONS.checkCache &&
        Object.values(stored.answers).every(({ length }) => length === stored.digests.length);
      return isSound ? new CheckCache(stored, text) : new CheckCache();
    } catch {
      return new CheckCache();
    }
  }

  /** `question` is a digest of all that the answers depend on, apart from the files. */
  recall(question: string): Answers {
    const known = this.kept.get(question);
    if (known) return known;
    const answers = new Map<string, Value>();
    for (const [i, answer] of this.stored?.answers[question]?.entries() ?? [])
      if (answer !== 0) answers.set(at(this.stored?.digests ?? [], i), answer);
    return answers;
  }

  /** Only what is kept is saved, so the answers of removed files and rules go. */
  keep(question: string, answers: Iterable<readonly [string, Value]>): void {
    this.kept.set(question, new Map(answers));
  }

  /** For a question whose only answer is that a file is among these. */
  keepAll(question: string, digests: readonly string[]): void {
    this.keep(
      question,
      digests.map((digest) => [digest, '']),
    );
  }

  /** A run that read nothing, as of a table that was out of reach, leaves the file as it is. */
  save(path: string): void {
    if (this.kept.size === 0) return;
    const digests = [...new Set([...this.kept.values()].flatMap((answers) => [...answers.keys()]))];
    const rows = [...this.kept].map(([question, own]) => [
      question,
      digests.map((one) => (own.has(one) ? own.get(one) : 0)),
    ]);
    const text = storedText('checkCache', { digests, answers: Object.fromEntries(rows) });
    if (text !== this.text) replaceFile(path, text, { durable: false });
  }
}
