import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { mustRun, REPOSITORY } from './index.ts';
import { condaProgram } from './services.ts';

/** Each needs another version of Python, so each is installed on its own. */
const PACKAGES = {
  pyiceberg: ['pyiceberg=0.11.1', 'pyarrow', 'sqlalchemy', 'python-duckdb'],
  deltalake: ['deltalake=1.5.0', 'pyarrow'],
};

/** A table's metadata can name any bucket, and these libraries would follow it. */
export const PYTHON_ENV = {
  AWS_EC2_METADATA_DISABLED: 'true',
  AWS_ENDPOINT_URL: 'http://127.0.0.1:9',
  PYTHONDONTWRITEBYTECODE: '1',
};

export const pythonWith = (library: keyof typeof PACKAGES): Promise<string> =>
  condaProgram({ program: 'python', folder: library }, ...PACKAGES[library]);

/** Has a real writer make a table `lake/t<seed>` for each seed, and `expected/t<seed>.parquet` of what it reads back. */
export async function writeTables(
  library: keyof typeof PACKAGES,
  folder: string,
  seeds: readonly number[],
): Promise<void> {
  mkdirSync(join(folder, 'expected'));
  const script = join(
    REPOSITORY,
    'tools/testing/writers',
    library === 'pyiceberg' ? 'iceberg_tables.py' : 'delta_tables.py',
  );
  await mustRun(folder, await pythonWith(library), [script, folder, ...seeds.map(String)], PYTHON_ENV);
}
