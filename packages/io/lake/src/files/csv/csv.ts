import type { ReadOptions } from '@cadastre/contract/read-options';
import { at } from '@cadastre/core/collections';
import type { Engine } from '@cadastre/lake/query/engine';
import { withLease } from '@cadastre/storage/cache/lease';
import { type Storage, type StoredFile, UnreadableError } from '@cadastre/storage/storage';
import type { Reading } from '../reading.ts';
import { isGzip } from '../text/content.ts';
import { sniffCsv } from './dialect.ts';
import { csvError } from './errors.ts';
import { readHead } from './head.ts';
import { isWritersPart } from './part-names.ts';
import { type Profile, profileFile } from './profile.ts';
import { EMPTY_PART, readingOf } from './record.ts';
import { holdsSums, labelledLastRow } from './totals.ts';

/** Reads a file again without its last line if that is labelled as a total, and keeps that reading if the sums are right. */
async function withoutTotal(
  engine: Engine,
  profile: Profile,
  shorter: () => Promise<Profile | undefined>,
): Promise<Profile> {
  const noted = (base: Profile, message: string): Profile => ({
    ...base,
    notes: [...base.notes, { topic: 'total', message }],
  });
  const last = await labelledLastRow(engine, profile);
  if (!last) return profile;
  const others = profile.rows > 1 && (await shorter());
  if (others && others.rows === profile.rows - 1 && (await holdsSums(engine, last, others))) {
    return noted(
      { ...others, notes: profile.notes },
      'its last line holds totals, and is no row. Give --skip-last 1 if that is right, or else --skip-last 0',
    );
  }
  return noted(
    profile,
    "its last line is labelled as a total, but is read as a row, since it does not hold its columns' sums. Give --skip-last 0 if that is right, or else --skip-last 1",
  );
}

/** Reads a whole CSV file, for its rows, the ways in which its columns can be read without loss, and their bounds. */
export async function readCsv(
  engine: Engine,
  storage: Storage,
  file: StoredFile,
  options: ReadOptions,
): Promise<Reading> {
  const compressed = file.bytes > 1 && isGzip(await storage.read(file.path, 0, 2));
  return withLease(async (lease) => {
    const paths = await storage.localPaths([file], lease);
    const head = await readHead(at(paths, 0)).catch((error) => Promise.reject(csvError(error)));
    const profileWith = async (given: ReadOptions): Promise<Profile | undefined> => {
      const sniffed = sniffCsv(head, compressed, given);
      return sniffed && profileFile(engine, paths, sniffed, given);
    };
    const profile = await profileWith(options);
    if (!profile) {
      if (isWritersPart(file.path) || options.header === false) return EMPTY_PART;
      throw new UnreadableError('it is empty, and has no header line. Give --exclude to leave it out');
    }
    const mayHaveTotal = profile.totals > 0 && options.skipLast === undefined;
    const shorter = (): Promise<Profile | undefined> => profileWith({ ...options, skipLast: 1 });
    return readingOf(mayHaveTotal ? await withoutTotal(engine, profile, shorter) : profile, file.path, options);
  });
}
