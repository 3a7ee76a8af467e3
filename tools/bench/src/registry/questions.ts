import { DAY, datasetOf, FIRST_RUN, fidOf, RARE_KEY, START } from './catalog.ts';

export interface Question {
  readonly name: string;
  readonly mql: string;
}

/** Questions whose answers grow with the catalog. MetaCat misreads `key in a:b`, so the range is two comparisons. */
export const SCANS: readonly Question[] = [
  { name: 'two equalities', mql: 'files where core.run_type = "hd-protodune" and core.data_stream = "physics"' },
  {
    name: 'a time range',
    mql: `files where core.start_time >= ${START + 400 * DAY} and core.start_time < ${START + 430 * DAY}`,
  },
  { name: 'an inequality', mql: 'files where core.event_count > 900' },
  { name: 'a regular expression', mql: 'files where dune.config_file ~ "^reco_.*coldbox_stage[12]"' },
  { name: 'one dataset and an equality', mql: `files from ${datasetOf('raw', 3)} where core.data_stream = "cosmics"` },
  {
    name: 'files with no children',
    mql: `files from ${datasetOf('raw', 3)} - parents(files from ${datasetOf('derived', 3)})`,
  },
];

/** These find 200 files, 100 and one, in any catalog of 100,000 files or more. */
export const LOOK_UPS: readonly Question[] = [
  { name: 'one run in an array', mql: `files where core.runs[any] = ${FIRST_RUN + 250}` },
  { name: 'a rare key', mql: `files where ${RARE_KEY} present` },
  { name: 'one file by id', mql: `fids ${fidOf(54_321)}` },
];

export const QUESTIONS: readonly Question[] = [...SCANS, ...LOOK_UPS];
