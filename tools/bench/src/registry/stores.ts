import type { Registry } from '@cadastre/registry/api';
import { openRegistry } from '@cadastre/registry/open';
import { postgresServer } from '@cadastre/testing/postgres';
import { Workspace } from '@cadastre/workspace/workspace';
import pg from 'pg';
import { medians, mustAgree, timeCall } from '../harness.ts';
import { BASELINE_TESTS, type Baseline } from './baseline.ts';
import { catalogFile, fidOf } from './catalog.ts';
import { QUESTIONS, SCANS } from './questions.ts';

const SETTINGS = {
  shared_buffers: '3GB',
  work_mem: '64MB',
  maintenance_work_mem: '1GB',
  max_wal_size: '8GB',
  random_page_cost: '1.1',
};

/** A PostgreSQL that holds the whole catalog in memory. It does not flush, which speeds the baseline's load. */
export async function tunedPostgres(onEnd: (stop: () => Promise<void> | void) => void): Promise<string> {
  const server = await postgresServer(onEnd);
  const client = new pg.Client(server.address);
  await client.connect();
  for (const [name, value] of Object.entries(SETTINGS)) await client.query(`ALTER SYSTEM SET ${name} = '${value}'`);
  await client.end();
  await server.crash();
  await server.start();
  return server.address;
}

export const registryAt = (root: string): Promise<Registry> => openRegistry(new Workspace(root));

/** The median time of a question's count and total size, for the baseline and then each registry. They must agree. */
export async function timeQuestion(
  index: number,
  baseline: Baseline | undefined,
  registries: readonly Registry[],
  test = String(BASELINE_TESTS[index]),
): Promise<{ ms: number }[]> {
  const { name, mql } = QUESTIONS[index] as (typeof QUESTIONS)[number];
  const askers = [
    ...(baseline ? [() => baseline.count(test)] : []),
    ...registries.map(
      (registry) => () => registry.count(mql).then(({ count, total_size }) => `${count} ${total_size}`),
    ),
  ];
  const samples = await medians(
    index < SCANS.length ? 5 : 101,
    askers.map((ask) => () => timeCall(ask)),
  );
  for (const { value } of samples) mustAgree(name, value, samples[0]?.value);
  return samples;
}

/** Single writes, each its own transaction: eight in ten declare a file, and the others change or remove one. */
export async function writeSingly(
  count: number,
  total: number,
  baseline: Baseline,
  registries: readonly Registry[],
): Promise<void> {
  for (let i = 0; i < count; i++) {
    const [file, fid, metadata] = [
      catalogFile(total + i, total),
      fidOf(Math.floor((i * total) / count)),
      { 'core.event_count': 950 },
    ];
    const { datasets, ...record } = file;
    if (i % 10 < 8) {
      await baseline.declare(file);
      for (const { files } of registries) await files.declare([record], { dataset: datasets[0] });
    } else if (i % 20 < 19) {
      await baseline.update(fid, metadata);
      for (const { files } of registries) await files.update(fid, { metadata });
    } else {
      await baseline.remove(fid);
      for (const { files } of registries) await files.remove({ files: [fid] });
    }
  }
}
