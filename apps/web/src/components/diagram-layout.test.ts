import fc from 'fast-check';
import { expect, test } from 'vitest';
import { BOX_HEIGHT, layOut } from './diagram-layout.ts';

const NAMES = ['a', 'constructor', 'employees', 'a_table_with_a_long_name', 'teams', 'sites'];
const [name, fromColumn] = [
  fc.constantFrom(...NAMES),
  fc.constantFrom('id', 'manager_id', 'a_column_with_a_long_name'),
];

const graphs = fc
  .tuple(fc.array(fc.record({ from: name, to: name, fromColumn }), { minLength: 1, maxLength: 10 }), fc.boolean())
  .map(([edges, hasLabels]) => ({
    nodes: [...new Set(edges.flatMap(({ from, to }) => [from, to]))].map((name) => ({ name, kind: 'asset' })),
    edges: edges.map(({ from, to, fromColumn }) => (hasLabels ? { from, to, fromColumn } : { from, to })),
  }));

/** From a point to the edge of a box. It is negative inside. */
const distance = ([x, y], box) => Math.max(Math.abs(x - box.x) - box.width / 2, Math.abs(y - box.y) - BOX_HEIGHT / 2);

test('with loops, cycles and parallel links, each line joins its own two boxes and each label has a place', () => {
  const check = (graph) => {
    const { size, boxes, lines } = layOut(graph);
    for (const [i, { from, to }] of graph.edges.entries()) {
      const { path, text, x, y } = lines[i];
      const numbers = path.match(/-?[\d.]+/g).map(Number);
      const [source, target] = [from, to].map((name) => boxes.find((box) => box.name === name));
      expect(distance(numbers.slice(0, 2), source)).toBeCloseTo(0);
      expect(distance(numbers.slice(-2), target)).toBeCloseTo(2);
      if (!text) continue;
      expect(boxes.filter((box) => distance([x, y], box) <= 0)).toEqual([]);
      expect(lines.filter((other) => other.x === x && Math.abs(other.y - y) < 16)).toHaveLength(1);
      expect([y > 16, y < size.height]).toEqual([true, true]);
    }
  };
  fc.assert(fc.property(graphs, check), { seed: 1, numRuns: 300 });
});
