import { expect, test } from 'vitest';
import { DirectedGraph } from './graph.ts';

const graphOf = (text) => new DirectedGraph(text.split(' ').map(([from, , to]) => ({ from, to })));
const shown = (steps) => steps.map(({ name, distance }) => name + distance).join(' ');

test('a walk gives each node once, at its shortest distance, with the edge that led there', () => {
  const graph = graphOf('a>b b>c c>d a>c x>c');
  expect(shown(graph.downstream(['a']))).toBe('b1 c1 d2');
  expect(shown(graph.upstream(['d']))).toBe('c1 b2 a2 x2');
  expect(graph.downstream(['a'])[1].edge).toEqual({ from: 'a', to: 'c' });
  expect(shown(graph.upstream(['d'], 1))).toBe('c1');
  expect(shown(graph.downstream(['a', 'b']))).toBe('c1 d2');
  expect([graph.downstream(['d']), graph.upstream(['unknown'])]).toEqual([[], []]);
});

test('cycles end, and a start is not its own neighbour', () => {
  const graph = graphOf('a>a a>b b>c c>a');
  expect([shown(graph.downstream(['a'])), shown(graph.upstream(['a']))]).toEqual(['b1 c2', 'c1 b2']);
});

test('a chain longer than the call stack is walked to its end', () => {
  const edges = Array.from({ length: 100_000 }, (_, i) => ({ from: `t${i}`, to: `t${i + 1}` }));
  expect(new DirectedGraph(edges).downstream(['t0']).at(-1)).toMatchObject({ name: 't100000', distance: 100_000 });
});

test('a job is no step of its own, and only a whole walk names it', () => {
  const graph = new DirectedGraph(graphOf('a>J b>J J>c J>a c>K K>d').edges, new Set('JK'));
  expect(shown(graph.downstream(['a']))).toBe('c1 d2');
  expect(shown(graph.walk('upstream', ['d'], 1))).toBe('K1 c1');
  expect(graph.upstream(['d']).map(({ through }) => through)).toEqual(['d', 'c', 'c']);
  expect(shown(graph.upstream(['J']))).toBe('a1 b1');
});
