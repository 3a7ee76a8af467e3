import { expect, test } from 'vitest';
import { runPipeline } from './pipeline.ts';
import { readings, subscribers } from './source.ts';

test('the source and the pipeline give the check values', () => {
  const { rows, dropped } = runPipeline(readings());
  const count = (key, value) => rows.filter((row) => row[key] === value).length;
  expect(dropped).toEqual({ screen: 0, deduplicate: 0, consumption: 0 });
  expect(rows).toHaveLength(2200);
  expect(['dogu', 'bati', 'kuzey', 'guney', 'merkez'].map((code) => count('region', code))).toEqual([
    374, 341, 506, 440, 539,
  ]);
  expect(count('type', 'commercial')).toBe(1122);
  expect(rows.reduce((total, { m3 }) => total + m3, 0)).toBe(58454);
  expect(subscribers()[0]).toEqual({ subscriber: 'A001', region: 'merkez', type: 'commercial', startingIndex: 55001 });
  expect(readings()[1]).toMatchObject({ period: '2026-02', index: 55088 });
  expect(rows[0]).toMatchObject({ subscriber: 'A001', period: '2026-02', m3: 39 });
});

test('each step counts what it drops', () => {
  const [january, february, march, april] = readings();
  const { rows, dropped } = runPipeline([
    { ...january, index: 0 },
    february,
    { ...february, index: 1 },
    { ...march, unit: null },
    april,
  ]);
  expect(dropped).toEqual({ screen: 1, deduplicate: 1, consumption: 1 });
  expect(rows).toMatchObject([{ period: '2026-02', m3: february.index }]);
});
