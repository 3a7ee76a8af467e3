import { parseJson } from '@cadastre/core/json';
import type { RegistryApi } from '@cadastre/registry/api';
import { MARKUP } from './shop.ts';

export const PASSWORD = 'correct horse battery';
export const RUNS = 120;

/** Fills a registry for the web app's tests. `ada` owns the namespace `lab`, and `bob` owns nothing. */
export async function fillLab(registry: RegistryApi): Promise<void> {
  for (const name of ['ada', 'bob']) await registry.users.create({ name, password: PASSWORD });
  await registry.namespaces.create({ name: 'lab', owner_user: 'ada', description: 'What the detector recorded' });
  const definitions = {
    run: { type: 'int', min: 0, description: 'The number of the run' },
    tier: { values: ['raw', 'reco'] },
  } as const;
  await registry.categories.create({ path: 'core', description: 'Keys that every file has', definitions });
  await registry.datasets.create({
    namespace: 'lab',
    name: 'runs',
    description: 'Raw runs',
    metadata: { 'core.tier': 'raw' },
  });
  const runs = Array.from({ length: RUNS }, (_, run) => ({
    namespace: 'lab',
    name: `run-${String(run).padStart(3, '0')}.raw`,
    size: 1_000_000 * (run + 1),
    metadata: { 'core.run': run, 'core.tier': 'raw' },
  }));
  await registry.files.declare(runs, { dataset: 'lab:runs' });
  const metadata = parseJson(
    `{"core.tier":"reco","beam.events":9007199254740993,"beam.energy":120.0,"beam.note":${JSON.stringify(MARKUP)}}`,
  );
  await registry.files.declare([
    {
      did: 'lab:merged.root',
      fid: 'merged',
      size: 5_400_000,
      checksums: { adler32: '0a1b2c3d' },
      metadata: metadata as Record<string, never>,
      parents: ['lab:run-000.raw', 'lab:run-001.raw'],
    },
    { did: 'lab:summary.csv', size: 1, parents: ['merged'] },
  ]);
  await registry.queries.save({
    namespace: 'lab',
    name: 'early',
    source: 'files from lab:runs where core.run < 3',
    description: 'The first runs',
  });
}
