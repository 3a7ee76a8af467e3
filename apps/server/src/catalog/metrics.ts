import type { Snapshot } from '@cadastre/views/snapshot';
import { Gauge, Registry } from 'prom-client';

type Sample = readonly [labels: Record<string, string | null | undefined>, value: number];

/** What the last check and the last comparison with storage found, in Prometheus's format. Nothing is read from storage. */
export function catalogMetrics(snapshot: Snapshot): Promise<string> {
  const registry = new Registry();
  const add = (name: string, help: string, samples: readonly Sample[]): void => {
    const gauge = new Gauge({
      name: `cadastre_${name}`,
      help,
      labelNames: Object.keys(samples[0]?.[0] ?? {}),
      registers: samples.length ? [registry] : [],
    });
    for (const [labels, value] of samples)
      gauge.set(Object.fromEntries(Object.entries(labels).map(([key, text]) => [key, text ?? ''])), value);
  };
  const checked = snapshot.tables.flatMap(({ name, entry, contract, checks }) => {
    const owner = entry ? snapshot.assetOf(entry).owner : contract?.owner;
    return checks ? { labels: { asset: name, owner, version: entry?.package?.version }, checks } : [];
  });
  const assets = snapshot.assets.map((one) => ({
    ...one,
    labels: { asset: one.name, owner: one.owner, version: one.package?.version },
  }));
  const promised = snapshot
    .freshness()
    .map((one) => ({ ...one, labels: { asset: one.asset ?? one.entity, owner: one.owner } }));
  const seconds = (time: string): number => Date.parse(time) / 1000;

  add(
    'checks',
    'Checks of the last run, by status.',
    checked.flatMap(({ labels, checks }) =>
      ['passed', 'failed', 'not_evaluated'].map(
        (status): Sample => [{ ...labels, status }, checks.filter((one) => one.status === status).length],
      ),
    ),
  );
  add(
    'checks_timestamp_seconds',
    'When they ran.',
    checked.map(({ labels, checks }) => [labels, seconds(checks[0].ranAt)]),
  );
  add(
    'freshness_age_seconds',
    'The age of the newest row at the last check.',
    promised.flatMap(({ labels, ageMinutes }): Sample[] => (ageMinutes === null ? [] : [[labels, ageMinutes * 60]])),
  );
  add(
    'freshness_sla_seconds',
    'The age that the contract allows.',
    promised.map(({ labels, slaMinutes }) => [labels, slaMinutes * 60]),
  );
  add(
    'drift',
    '1 unless the entry matched storage when they were last compared.',
    assets.flatMap(({ labels, status }): Sample[] =>
      status === null ? [] : [[{ ...labels, status }, Number(status !== 'fresh')]],
    ),
  );
  add(
    'drift_verified_timestamp_seconds',
    'When it last matched.',
    assets.flatMap(({ labels, verifiedAt }): Sample[] => (verifiedAt ? [[labels, seconds(verifiedAt)]] : [])),
  );
  add(
    'inputs_behind',
    'How many inputs have changed since a product was made.',
    assets.flatMap(({ labels, inputs, behind }): Sample[] => (inputs.length ? [[labels, behind.length]] : [])),
  );
  return registry.metrics();
}
