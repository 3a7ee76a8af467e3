import { dimensionValues, rawCoverageOf } from '@cadastre/contract/coverage';
import { storedText } from '@cadastre/contract/format-version';
import { type FileSegment, failedFiles, type Survey } from '@cadastre/contract/survey';
import { comparerOf, type Value } from '@cadastre/contract/values';
import { at } from '@cadastre/core/collections';
import { fileIndexOf } from '@cadastre/cost/file-index';
import type { KeyColumn } from '@cadastre/cost/key';
import { keyOf } from '@cadastre/cost/prune';
import { keyRanges } from '@cadastre/lake/file-index/key-ranges';
import { headOf, segmentText } from '@cadastre/lake/file-index/segment-text';
import { fileListOf } from '@cadastre/lake/file-index/split';
import { replaceFile } from '@cadastre/system/atomic';
import { yieldIfDue } from '@cadastre/system/exit-hooks';
import type { Workspace } from '@cadastre/workspace/workspace';
import type { DimensionSummary, Measured } from '../entry.ts';
import { documentFile, documentId, isStored, type SegmentSummary, type StoredSurvey } from './surveys.ts';

const MOST_VALUES = 50;
/** The texts of segments are kept up to this length in all. Later ones are made again if they have to be written. */
const MOST_KEPT_CHARACTERS = 32_000_000;

function summariesOf(survey: Survey): DimensionSummary[] {
  const coverage = rawCoverageOf(survey);
  return dimensionValues(coverage).map((set, i) => {
    const { name, type } = at(coverage.dimensions, i);
    const [all, compare] = [[...set], comparerOf(type)];
    const end = (side: number): Value => all.reduce((best, value) => (compare(value, best) * side > 0 ? value : best));
    const values = all.length > MOST_VALUES ? [end(-1), end(1)] : all.sort(compare);
    return { dimension: name, count: all.length, values };
  });
}

function measuredOf(survey: Survey, id: string): Measured {
  const { format, partitionKey, rows, bytes, columns, readWith, comments, pathColumns, root } = survey;
  return {
    format,
    partitionKey,
    files: fileIndexOf(survey).count,
    rows,
    bytes,
    unreadFiles: failedFiles(survey).length || undefined,
    columns,
    coverage: summariesOf(survey),
    readWith,
    comments,
    pathColumns,
    root,
    survey: id,
  };
}

function encoded(segment: FileSegment): ReturnType<typeof headOf> & { text: string } {
  const files = segment.records();
  const { head, schemas } = headOf(files);
  return { head, schemas, text: segmentText(head, files) };
}

// Closures made side by side share their variables, so these are made apart, and the second holds no text.
const kept = (text: string) => (): string => text;
const encodedAgain = (segment: FileSegment) => (): string => encoded(segment).text;

/** Surveys that are waiting to be stored. Documents are named by their content, so writing one never disturbs a reader. */
export class NewSurveys {
  /** By id. */
  private readonly documents = new Map<string, () => string>();
  private characters = 0;

  /** Gives the part of an entry that comes from the survey. */
  async add(survey: Survey): Promise<Measured> {
    const list = 'segments' in survey.files ? survey.files : fileListOf(survey.files);
    const segments: SegmentSummary[] = [];
    for (const segment of 'segments' in list ? list.segments : []) {
      segments.push(this.addSegment(segment, keyOf(survey)));
      await yieldIfDue();
    }
    const stored: StoredSurvey = { ...survey, files: 'segments' in list ? { segments } : list };
    const text = storedText('survey', { survey: stored });
    const id = documentId(text);
    this.documents.set(id, kept(text));
    return measuredOf(survey, id);
  }

  /** Writes the documents that are not stored yet. */
  write(workspace: Workspace): void {
    for (const [id, text] of this.documents) {
      // A survey can be made again, so thousands of them are not each flushed to disk.
      if (!isStored(workspace, id)) replaceFile(documentFile(workspace, id), text(), { durable: false });
    }
  }

  private addSegment(segment: FileSegment, key: readonly KeyColumn[]): SegmentSummary {
    const { head, schemas, text } = encoded(segment);
    const id = documentId(text);
    this.characters += text.length;
    this.documents.set(id, this.characters <= MOST_KEPT_CHARACTERS ? kept(text) : encodedAgain(segment));
    const ranges = key.map((column, i) => keyRanges(column, at(head.partitions, i)));
    return { id, count: segment.count, schemas, ranges };
  }
}
