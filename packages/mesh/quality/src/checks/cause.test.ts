import { expect, test } from 'vitest';
import { causeOf } from './cause.ts';

test('files and partitions with equal counts are listed by name, in whatever order they were counted', () => {
  const counts = [1, 1, 5, 1].map((rows, day) => [{ path: `day=${day}/a.parquet`, partition: [String(day)] }, rows]);
  for (const given of [counts, counts.toReversed()]) {
    expect(causeOf('t', { partitionKey: ['day'] }, new Map(given))).toMatchObject({
      partitions: ['day=2', 'day=0', 'day=1', 'day=3'],
      files: ['day=2/a.parquet', 'day=0/a.parquet', 'day=1/a.parquet', 'day=3/a.parquet'],
    });
  }
});
