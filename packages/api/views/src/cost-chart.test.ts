import { breakEvens } from '@cadastre/cost/compare';
import { expect, test } from 'vitest';
import { axisEnd, crossingsOn, tickText } from './cost-chart.ts';

// These break even at 410 (a, b), 400 (a, c) and 390 (b, c).
const work = new Map([
  ['a', { cells: 0, files: 3 }],
  ['b', { cells: 410, files: 2 }],
  ['c', { cells: 800, files: 1 }],
]);
const points = breakEvens('mix', work);

test('the axis reaches past break-even points near the sweep, and not out to far ones', () => {
  expect([1000, 200, 100, 0].map((swept) => axisEnd([0, swept], points))).toEqual([1000, 472, 100, 10]);
});

test('points come from left to right with their cost, and have a label where there is room', () => {
  const shown = (axis) => crossingsOn(axis, points, work).map(({ constant, cost, label }) => [constant, cost, label]);
  expect(shown({ end: 500, pixels: 1500 })).toEqual([
    [390, 1190, '390'],
    [400, 1200, undefined],
    [410, 1230, '410'],
  ]);
  expect(shown({ end: 395, pixels: 400 })).toEqual([[390, 1190, '390']]);
});

test('ticks are whole numbers below a million, and short above', () => {
  expect([0, 250_000, 1_500_000, 2e9].map(tickText)).toEqual(['0', '250,000', '1.5M', '2G']);
});
