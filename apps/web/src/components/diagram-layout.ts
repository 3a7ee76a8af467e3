import { groupBy } from '@cadastre/core/collections';
import { clipped } from '@cadastre/core/text';
import type { Graph } from '@cadastre/views/schemas/graph';
import { Graph as DagreGraph, layout } from '@dagrejs/dagre';

export const BOX_HEIGHT = 50;
const NODE = { perLetter: 7.8, padding: 28, mostLetters: 34, ofJob: 16, ofExternal: 24 };
const LABEL = { perLetter: 7, height: 22, mostLetters: 24 };
/** Each further loop of a box is this much higher and wider than the one inside it. */
const LOOP = { height: 24, inset: 12, radius: 8 };
/** A link that runs from right to left meets its boxes this far from their middle, clear of those that run forward. */
const BACK_OFFSET = 14;
/** Between an arrow's tip and its box. */
const GAP = 2;
const ENDS: Record<string, string> = {
  'many-to-one': 'n:1',
  'one-to-one': '1:1',
  'one-to-many': '1:n',
  'many-to-many': 'n:m',
};
const KIND_LABELS = { reference: 'reference table', union: 'union', external: 'outside the catalog', job: 'job' };

type Node = Graph['nodes'][number];
type Edge = Graph['edges'][number];

interface Point {
  readonly x: number;
  readonly y: number;
}

/** `x` and `y` are its middle. */
interface Place extends Point {
  width: number;
}

export interface Box extends Node, Readonly<Place> {
  readonly title: string;
  readonly below: string;
}

/** Its label stands above the point. */
export interface Line extends Point {
  readonly text: string;
  readonly path: string;
}

export interface DiagramLayout {
  readonly size: { readonly width?: number; readonly height?: number };
  readonly boxes: readonly Box[];
  /** In the order of the edges. */
  readonly lines: readonly Line[];
}

/** The two lines of a box. Paths and the names of jobs differ at their ends, so those are kept. */
function linesOf({ name, kind, owner, troubled, job }: Node): [title: string, below: string] {
  const endOf = (text: string, most: number): string => (text.length > most ? `…${text.slice(1 - most)}` : text);
  if (job)
    return [endOf(job.name, NODE.ofJob), troubled ? 'failed job' : clipped(`job in ${job.namespace}`, NODE.ofJob)];
  const title = kind === 'external' ? endOf(name, NODE.ofExternal) : clipped(name, NODE.mostLetters);
  const about = troubled ? 'needs attention' : kind === 'asset' ? (owner ?? 'no owner') : KIND_LABELS[kind];
  return [title, clipped(about, NODE.mostLetters)];
}

function labelOf({ fromColumn, type = '' }: Edge): string {
  return fromColumn ? `${clipped(fromColumn, LABEL.mostLetters)}  ${ENDS[type] ?? ''}` : '';
}

const widthOf = (label: string): number => label.length * LABEL.perLetter;

/** Level at both ends, and through the points that keep it clear of the boxes. */
function curve(points: readonly Point[]): string {
  return points
    .map(({ x, y }, i) => {
      const before = points[i - 1];
      return before ? `C${(before.x + x) / 2},${before.y} ${(before.x + x) / 2},${y} ${x},${y}` : `M${x},${y}`;
    })
    .join('');
}

/** From the side of one box to the facing side of another, and level below its label. */
function link(text: string, from: Place, to: Place, { x, y, points }: Point & { points: Point[] }): Line {
  const way = Math.sign(to.x - from.x);
  const inner = points.slice(1, -1).flatMap((point) => {
    if (text && point.x === x) return [-way, way].map((side) => ({ x: x + (side * widthOf(text)) / 2, y }));
    return points.length > 3 || way < 0 ? point : [];
  });
  const level = (box: Place, next: Point = box): number =>
    way > 0 ? box.y : box.y + (next.y < box.y ? -BACK_OFFSET : BACK_OFFSET);
  const start = { x: from.x + (way * from.width) / 2, y: level(from, inner[0]) };
  const end = { x: to.x - way * (to.width / 2 + GAP), y: level(to, inner.at(-1)) };
  return { text, x, y, path: curve([start, ...inner, end]) };
}

/** Out of the top of a box and back into it. `place` counts the box's loops from the innermost. */
function loop(text: string, box: Place, place: number, loops: number): Line {
  const [top, reach] = [box.y - BOX_HEIGHT / 2, box.width / 2 - (loops - place) * LOOP.inset];
  const [left, right, y, r] = [box.x - reach, box.x + reach, top - (place + 1) * LOOP.height, LOOP.radius];
  const path = `M${right},${top}V${y + r}q0,${-r} ${-r},${-r}H${left + r}q${-r},0 ${-r},${r}L${left},${top - GAP}`;
  return { text, x: box.x, y, path };
}

/** Places the boxes of a graph in columns from left to right, and the lines between them. */
export function layOut({ nodes, edges }: Graph): DiagramLayout {
  const graph = new DagreGraph({ multigraph: true }).setGraph({
    rankdir: 'LR',
    nodesep: 12,
    // Jobs and labels take room between the tables themselves.
    ranksep: nodes.some(({ job }) => job) ? 36 : edges.some(labelOf) ? 56 : 100,
    marginx: 24,
    marginy: 24,
  });
  // Numbers, because the layout keeps its nodes in a plain object, where a name such as `constructor` would go wrong.
  const ids = new Map(nodes.map(({ name }, i) => [name, String(i)]));
  const idOf = (name: string): string => ids.get(name) ?? '';
  const placeOf = (name: string): Place => graph.node(idOf(name)) as Place;
  const endsOf = ({ from, to }: Edge, i: number) => ({ v: idOf(from), w: idOf(to), name: String(i) });
  // The layout misplaces the points of a loop, so it is only asked to leave room for them.
  const isLoop = ({ from, to }: Edge): boolean => from === to;
  const loopsAt = groupBy(edges.filter(isLoop), ({ from }) => from);

  const boxes = nodes.map((node) => {
    const [title, below] = linesOf(node);
    const loops = loopsAt.get(node.name) ?? [];
    const width = Math.max(
      Math.max(title.length * NODE.perLetter, below.length * 6.4) + NODE.padding,
      ...loops.map((edge) => widthOf(labelOf(edge)) + 2 * loops.length * LOOP.inset),
    );
    const room = loops.length && loops.length * LOOP.height + LABEL.height;
    graph.setNode(idOf(node.name), { width, height: BOX_HEIGHT + 2 * room });
    return { ...node, title, below };
  });
  for (const [i, edge] of edges.entries()) {
    const text = labelOf(edge);
    if (!isLoop(edge))
      graph.setEdge(endsOf(edge, i), { width: widthOf(text), height: text ? LABEL.height : 0, labelpos: 'c' });
  }
  layout(graph);
  // The boxes of one column are equally wide.
  const placed = nodes.map(({ name }) => placeOf(name));
  for (const column of groupBy(placed, ({ x }) => x).values()) {
    const width = Math.max(...column.map((box) => box.width));
    for (const box of column) box.width = width;
  }
  return {
    size: graph.graph(),
    boxes: boxes.map((box) => {
      const { x, y, width } = placeOf(box.name);
      return { ...box, x, y, width };
    }),
    lines: edges.map((edge, i) => {
      const [text, from] = [labelOf(edge), placeOf(edge.from)];
      if (!isLoop(edge)) return link(text, from, placeOf(edge.to), graph.edge(endsOf(edge, i)));
      const loops: readonly Edge[] = loopsAt.get(edge.from) ?? [];
      return loop(text, from, loops.indexOf(edge), loops.length);
    }),
  };
}
