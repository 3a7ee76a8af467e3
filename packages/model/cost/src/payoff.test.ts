import { expect, test } from 'vitest';
import { rankCorrelation, runsToRepay, sizesOf, winningRange } from './payoff.ts';

test('a winner holds between its nearest crossings', () => {
  const rival = (name, cells, files) => ({ name, work: { cells, files } });
  const rivals = [rival('finest', 0, 110), rival('fine', 400, 20), rival('coarse', 5000, 2), rival('worse', 2000, 11)];
  expect(winningRange({ cells: 1000, files: 10 }, rivals)).toMatchObject({
    from: 60,
    to: 500,
    below: { name: 'fine' },
    above: { name: 'coarse' },
  });
  expect(winningRange({ cells: 1000, files: 10 }, [rival('same', 1000, 10)])).toEqual({ from: 0, to: null });
});

test('rank correlation gives ties their mean rank', () => {
  const of = (a, b) => rankCorrelation(a.map((value, i) => [value, b[i]]));
  expect(of([1, 2, 3], [10, 200, 3000])).toBe(1);
  expect(of([1, 2, 3], [3, 2, 1])).toBe(-1);
  expect(of([1, 2, 3, 4, 5], [5, 6, 7, 8, 7])).toBeCloseTo(8 / Math.sqrt(95));
  expect(of([1, 1], [1, 2])).toBeNull();
});

test('sizes are compared as numbers, and nothing repays a rewrite that saves nothing', () => {
  expect(sizesOf([100, 9, 20].map((rows) => ({ rows })))).toEqual({ files: 3, smallestFile: 9, medianFile: 20 });
  expect([runsToRepay(100, 30), runsToRepay(100, 0)]).toEqual([4, null]);
});
