import { join } from 'node:path';
import { namesOf } from '@cadastre/contract/columns';
import type { InlineSurvey } from '@cadastre/contract/survey';
import { at } from '@cadastre/core/collections';
import { StorageError } from '@cadastre/core/errors';
import { inlined } from '@cadastre/cost/file-index';
import { FileReader } from '@cadastre/lake/files/read-files';
import { withRoom } from '@cadastre/lake/query/bounded';
import { cast, identifier, literal } from '@cadastre/lake/query/quote';
import { surveyTable } from '@cadastre/lake/survey/survey';
import type { TableLocation } from '@cadastre/lake/tables/format';
import { listTable } from '@cadastre/lake/tables/listing';
import { planFiles } from '@cadastre/lake/write/write';
import { sha256Of } from '@cadastre/storage/checksum';
import { DiskStorage } from '@cadastre/storage/disk/disk';
import { progressCounter } from '@cadastre/system/progress';
import { hashOf } from './hash.ts';
import type { Staged, Staging } from './rows/stage.ts';
import type { Part } from './versions/parts.ts';

/** Files that are written and measured, in a folder that nobody reads. */
export interface Draft {
  readonly survey: InlineSurvey;
  readonly parts: readonly Part[];
}

/** A hash of some rows in any order. Nulls are left out, so that a new optional column does not change it. */
export async function batchOf({ engine, plan }: Staging, { table }: Staged): Promise<string> {
  const cells = namesOf(plan.rowColumns)
    .sort()
    .map((name) => `${literal(name)} || to_json(${cast(identifier(name), 'VARCHAR')})`);
  const [sums] = await engine.texts(
    `SELECT count(*), sum(md5_number_lower(concat(${cells.join(', ')}))) FROM ${table}`,
  );
  return hashOf(sums).slice(0, 16);
}

export async function writeDraft({ engine, plan }: Staging, staged: Staged, folder: string): Promise<Draft> {
  const advice = (): string => "Give it .meta({ data_type: 'VARCHAR' }).";
  const { table, copies } = await planFiles(engine, staged.table, { ...plan, order: staged.order, advice }, folder);
  // With one thread, row groups end at the same rows on every machine, and so the bytes are the same.
  await engine.run('SET threads = 1');
  await withRoom(engine, () => engine.runEach(copies, progressCounter('files written', copies.length)));
  await engine.run(`DROP TABLE ${table}; RESET threads`);

  const storage = new DiskStorage(folder);
  const personal = namesOf(plan.contract.fields.filter(({ is_pii }) => is_pii));
  const written: TableLocation = { storage, format: 'product', declared: plan.columns, personal };
  const survey = await inlined(await surveyTable(written, await listTable(written), new FileReader(engine)));
  const [failed] = survey.rejected;
  if (failed) throw new StorageError(`${join(folder, failed.path)} was written, and cannot be read: ${failed.reason}.`);
  const parts: Part[] = [];
  for (const file of survey.files) {
    const record = { ...file, stamp: undefined, sha256: await sha256Of(storage, file) };
    parts.push({ record, schema: at(survey.schemas, file.schema), storage, file });
  }
  return { survey, parts };
}
