import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { mustRun, REPOSITORY, tempFolder } from './index.ts';
import { PYTHON_ENV, pythonWith } from './writers.ts';

export interface Scan {
  readonly table: string;
  readonly where?: string;
  /** The name of a snapshot. */
  readonly tag?: string;
}

export interface ScanOutcome extends Scan {
  /** A Parquet file of the rows. */
  readonly output: string;
  /** How many it planned to read. */
  readonly files?: number;
  readonly error?: string;
}

/** Has PyIceberg read tables from the catalog of the server at `url`. */
export async function scanWithPyIceberg(
  url: string,
  wanted: readonly Scan[],
  properties: Record<string, string> = {},
): Promise<ScanOutcome[]> {
  const folder = tempFolder();
  const scans = wanted.map((scan, i) => ({ ...scan, output: join(folder, `${i}.parquet`) }));
  writeFileSync(join(folder, 'job'), JSON.stringify({ properties: { uri: `${url}/iceberg`, ...properties }, scans }));
  const script = join(REPOSITORY, 'tools/testing/readers/iceberg_scans.py');
  const outcomes = JSON.parse(await mustRun(folder, await pythonWith('pyiceberg'), [script, 'job'], PYTHON_ENV));
  return scans.map((scan, i) => ({ ...scan, ...outcomes[i] }));
}
