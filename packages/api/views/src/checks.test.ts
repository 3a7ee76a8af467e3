import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { PrivacyPolicy } from '@cadastre/catalog/privacy/policy';
import { standings } from '@cadastre/catalog/state/verifications';
import { check } from '@cadastre/quality/check';
import { latestResults } from '@cadastre/quality/history/read';
import { described, entity, field } from '@cadastre/testing/entities';
import { expect, test } from 'vitest';
import { Snapshot } from './snapshot.ts';

test('an asset with no contract shows its anomalies, and not the results of a contract that it once had', async () => {
  const files = Object.fromEntries(
    [1, 2, 3, 4, 5, 6, 7, 9, 10].map((day) => [`t/day=${20240100 + day}/a.csv`, 'n\n1\n']),
  );
  const lake = await described(files, entity('t', [field('n', 'BIGINT', { unique: true })]));
  await check(lake.catalog);
  rmSync(join(lake.workspace.root, 'entities/0.yaml'));
  const policy = await PrivacyPolicy.now(lake.catalog, 'member');
  const snapshot = new Snapshot(policy, standings(lake.workspace), await latestResults(lake.workspace));
  const shown = [{ asset: 't', kind: 'missing_partition', target: '2024-01-08', status: 'failed' }];
  expect([snapshot.checks(), (await snapshot.history(snapshot.tables[0])).checks]).toMatchObject([shown, shown]);
});
