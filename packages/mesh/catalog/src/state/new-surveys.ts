import { createHash } from 'node:crypto';
import { valuesOf } from '@cadastre/contract/coverage';
import { storedText } from '@cadastre/contract/format-version';
import { failedFiles, type Survey } from '@cadastre/contract/survey';
import { fileIndexOf } from '@cadastre/cost/file-index';
import { replaceFile } from '@cadastre/system/atomic';
import { readIfPresent } from '@cadastre/system/files';
import type { Workspace } from '@cadastre/workspace/workspace';
import type { Measured } from '../entry.ts';

import { surveyFile, touch } from './surveys.ts';

const MOST_VALUES = 50;

export const surveyId = (text: string): string => createHash('sha1').update(text).digest('hex');

async function measuredOf(survey: Survey, id: string): Promise<Measured> {
  const { format, partitionKey, rows, bytes, columns, readWith, comments, pathColumns, root } = survey;
  const files = fileIndexOf(survey);
  const coverage = await files.coverage();
  const summaries = coverage.dimensions.map((dimension) => {
    const all = valuesOf(coverage, dimension);
    const values = all.length > MOST_VALUES ? [...all.slice(0, 1), ...all.slice(-1)] : all;
    return { dimension: dimension.name, count: all.length, values };
  });
  const unreadFiles = failedFiles(survey).length || undefined;
  return {
    format,
    partitionKey,
    files: files.count,
    rows,
    bytes,
    unreadFiles,
    columns,
    coverage: summaries,
    readWith,
    comments,
    pathColumns,
    root,
    survey: id,
  };
}

/** Surveys that are waiting to be stored. They are named by their content, so writing one never disturbs a reader. */
export class NewSurveys {
  private readonly texts = new Map<string, string>();

  /** Gives the part of an entry that comes from the survey. */
  async add(survey: Survey): Promise<Measured> {
    const text = storedText('survey', { survey });
    const id = surveyId(text);
    this.texts.set(id, text);
    return measuredOf(survey, id);
  }

  write(workspace: Workspace): void {
    for (const [id, text] of this.texts) {
      const file = surveyFile(workspace, id);
      // A survey can be made again, so thousands of them are not each flushed to disk.
      if (readIfPresent(file) === text) touch(file);
      else replaceFile(file, text, { durable: false });
    }
  }
}
