import { createHash } from 'node:crypto';
import { parseStored } from '@cadastre/contract/format-version';
import type { FileRecord, FileSegment, Survey } from '@cadastre/contract/survey';
import { InputError } from '@cadastre/core/errors';
import { headTextIn, recordsOf, type SegmentHead, statsTextIn } from '@cadastre/lake/file-index/segment-text';
import { MOST_INLINE } from '@cadastre/lake/file-index/split';
import { StatsBlock } from '@cadastre/lake/file-index/stats-block';
import { readBytesIfPresent } from '@cadastre/system/files';
import { shortPath } from '@cadastre/system/paths';
import type { Workspace } from '@cadastre/workspace/workspace';
import type { Entry } from '../entry.ts';

// A survey is a document, and for a large table one more for each segment of its files. Each is named by its content.

export const REBUILD = 'Remove .cadastre/catalog.json and run "cadastre build", or restore a backup with --replace.';

/** What a survey's own document says of a segment. */
export type SegmentSummary = Required<Omit<FileSegment, 'records'>>;

export interface StoredSurvey extends Omit<Survey, 'files'> {
  readonly files: readonly FileRecord[] | { readonly segments: readonly SegmentSummary[] };
}

export const documentId = (text: string | Buffer): string => createHash('sha1').update(text).digest('hex');

export const documentFile = (workspace: Workspace, id: string): string => workspace.statePath('surveys', `${id}.json`);

/** Whether a document is there, with the content that it is named for. */
export function isStored(workspace: Workspace, id: string): boolean {
  return documentId(readBytesIfPresent(documentFile(workspace, id)) ?? '') === id;
}

export function documentBytes(workspace: Workspace, id: string): Buffer {
  const file = documentFile(workspace, id);
  const bytes = readBytesIfPresent(file);
  if (!bytes) throw new InputError(`${shortPath(file)} is missing. ${REBUILD}`);
  return bytes;
}

function parseDocument<T>(workspace: Workspace, id: string, format: 'survey' | 'segment', text: string): T {
  return parseStored<T>(format, text, shortPath(documentFile(workspace, id)), REBUILD);
}

function storedSurvey(workspace: Workspace, id: string): StoredSurvey {
  return parseDocument<{ survey: StoredSurvey }>(workspace, id, 'survey', String(documentBytes(workspace, id))).survey;
}

/** Only a part of it is parsed at a time, so its name has to show that it is whole. */
function segmentBytes(workspace: Workspace, id: string): Buffer {
  const bytes = documentBytes(workspace, id);
  if (documentId(bytes) === id) return bytes;
  throw new InputError(`${shortPath(documentFile(workspace, id))} is damaged: its content has changed. ${REBUILD}`);
}

/** A query asks for its files twice, and a server is asked for the same ones again. */
const HEADS_KEPT = 4;

function storedSegments(workspace: Workspace, summaries: readonly SegmentSummary[]): FileSegment[] {
  const heads = new Map<string, SegmentHead>();
  const headOf = (id: string): SegmentHead => {
    const head =
      heads.get(id) ?? parseDocument<SegmentHead>(workspace, id, 'segment', headTextIn(segmentBytes(workspace, id)));
    const [oldest = ''] = heads.set(id, head).keys();
    if (heads.size > HEADS_KEPT) heads.delete(oldest);
    return head;
  };
  return summaries.map(({ id, count, ranges, schemas }) => ({
    id,
    count,
    ranges,
    schemas,
    records: () =>
      recordsOf(headOf(id), schemas, new StatsBlock(count, () => statsTextIn(segmentBytes(workspace, id)))),
  }));
}

export function readSurvey(workspace: Workspace, id: string): Survey {
  const survey = storedSurvey(workspace, id);
  const { files } = survey;
  const segments = 'segments' in files && storedSegments(workspace, files.segments);
  return segments ? { ...survey, files: { segments } } : (survey as Survey);
}

/** The ids of the segments of an entry's survey. A small table has none, so its survey is not opened. */
export function segmentIds(workspace: Workspace, entry: Entry): string[] {
  const files = entry.files > MOST_INLINE ? storedSurvey(workspace, entry.survey).files : [];
  return 'segments' in files ? files.segments.map(({ id }) => id) : [];
}

/** The ids of all the documents that the entries' surveys are stored in. */
export function documentIds(workspace: Workspace, entries: readonly Entry[]): string[] {
  return [...new Set(entries.flatMap((entry) => [entry.survey, ...segmentIds(workspace, entry)]))];
}
