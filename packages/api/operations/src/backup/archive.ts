import { createReadStream } from 'node:fs';
import { Readable } from 'node:stream';
import { createGunzip, createGzip } from 'node:zlib';
import { CadastreError, codeOf, InputError } from '@cadastre/core/errors';
import { refusePipe } from '@cadastre/system/fifo';
import { systemReason } from '@cadastre/system/files';
import { shortPath } from '@cadastre/system/paths';
import { progressCounter } from '@cadastre/system/progress';

// A backup is gzipped JSON Lines: a header, each section after a line that names it, and a last line with their counts.

const TYPE = 'cadastre-backup';
/** Version 1 has no lineage. */
const VERSION = 2;
const SECTIONS = ['catalog', 'lineage', 'history', 'registry'] as const;
const END = '{"backupEnd":';
/** Node cannot hold a much longer string. */
const LONGEST_LINE = 500_000_000;

export type Section = (typeof SECTIONS)[number];

export interface Contents {
  readonly createdAt: string;
  readonly lines: Readonly<Record<Section, number>>;
}

const markOf = (section: Section): string => JSON.stringify({ backupSection: section });

export type Sections = Record<Section, () => AsyncIterable<string | readonly string[]>>;

/** Gives a backup's bytes to `save` as they are made. After a failure they lack their end, and no restore takes them. */
export async function writeArchive(
  sections: Sections,
  save: (pieces: AsyncIterable<Uint8Array>) => Promise<unknown>,
): Promise<Contents & { readonly bytes: number }> {
  const contents = { createdAt: new Date().toISOString(), lines: { catalog: 0, lineage: 0, history: 0, registry: 0 } };
  const written = progressCounter('lines written');
  async function* text(): AsyncGenerator<string> {
    yield `${JSON.stringify({ type: TYPE, formatVersion: VERSION, createdAt: contents.createdAt })}\n`;
    for (const section of SECTIONS) {
      yield `${markOf(section)}\n`;
      for await (const piece of sections[section]()) {
        const lines = typeof piece === 'string' ? [piece] : piece;
        contents.lines[section] += lines.length;
        written(lines.length);
        if (lines.length) yield `${lines.join('\n')}\n`;
      }
    }
    yield `${END}${JSON.stringify(contents.lines)}}\n`;
  }
  let bytes = 0;
  async function* zipped(): AsyncGenerator<Uint8Array> {
    for await (const piece of Readable.from(text()).compose(createGzip({ level: 3 }))) {
      bytes += piece.length;
      yield piece;
    }
  }
  await save(zipped());
  return { ...contents, bytes };
}

function unusable(file: string, why: string): InputError {
  return new InputError(`${shortPath(file)} ${why}. Give a whole file that "cadastre backup" wrote.`);
}

async function* linesOf(file: string): AsyncGenerator<string[]> {
  refusePipe(file, 'Save the backup to a file first.');
  const [source, text] = [createReadStream(file), createGunzip({ chunkSize: 1 << 20 }).setEncoding('utf8')];
  source.on('error', (error) => text.destroy(error)).pipe(text);
  let rest = '';
  try {
    for await (const piece of text) {
      const lines = (piece as string).split('\n');
      lines[0] = rest + lines[0];
      rest = lines.pop() as string;
      if (rest.length > LONGEST_LINE) throw unusable(file, 'is not a backup');
      yield lines;
    }
  } catch (error) {
    if (error instanceof CadastreError) throw error;
    throw unusable(
      file,
      codeOf(error)?.startsWith('Z_')
        ? 'is damaged, cut short or not a backup'
        : `cannot be read: ${systemReason(error)}`,
    );
  } finally {
    source.destroy();
  }
}

function createdAtIn(header: string, file: string): string {
  const [, version, createdAt] =
    new RegExp(`^\\{"type":"${TYPE}","formatVersion":(\\d+),"createdAt":"([^"]+)"`).exec(header) ?? [];
  if (!createdAt) throw unusable(file, 'is not a backup');
  if (Number(version) > VERSION) throw new InputError(`${shortPath(file)} is from a later Cadastre. Upgrade Cadastre.`);
  return createdAt;
}

/** Reads all of a backup, and throws unless it is whole. */
export async function verifyArchive(file: string): Promise<Pick<Contents, 'createdAt'>> {
  const lines: Partial<Record<Section, number>> = {};
  let [createdAt, end]: (string | undefined)[] = [];
  let section: Section | undefined;
  const verified = progressCounter('lines verified');
  for await (const batch of linesOf(file)) {
    verified(batch.length);
    for (const line of batch) {
      if (createdAt === undefined) createdAt = createdAtIn(line, file);
      else if (line.startsWith(END)) end = line;
      else if (line.startsWith('{"backupSection":')) {
        section = SECTIONS.find((one) => markOf(one) === line);
        if (section) lines[section] = 0;
      } else if (section) lines[section] = (lines[section] ?? 0) + 1;
    }
  }
  if (!createdAt || end !== `${END}${JSON.stringify(lines)}}`) throw unusable(file, 'is damaged or cut short');
  return { createdAt };
}

/** The lines of one section of a verified backup, in batches. */
export async function* readSection(file: string, section: Section): AsyncGenerator<string[]> {
  let isInside = false;
  for await (const batch of linesOf(file)) {
    const from: number = isInside ? 0 : batch.indexOf(markOf(section)) + 1;
    isInside ||= from > 0;
    // Where a backup has no lineage, the history follows the catalog.
    if (!isInside && section === 'lineage' && batch.includes(markOf('history'))) return;
    if (!isInside) continue;
    const to = batch.findIndex((line, i) => i >= from && line.startsWith('{"backup'));
    yield batch.slice(from, to < 0 ? undefined : to);
    if (to >= 0) return;
  }
  throw unusable(file, 'is damaged or cut short');
}
