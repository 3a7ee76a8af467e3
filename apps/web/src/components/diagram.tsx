import { groupBy } from '@cadastre/core/collections';
import { clipped } from '@cadastre/core/text';
import type { Graph } from '@cadastre/views/schemas/graph';
import { Graph as DagreGraph, layout } from '@dagrejs/dagre';
import { type ReactNode, useEffect, useId, useMemo, useRef } from 'react';
import { Scroller } from './table.tsx';

const NODE = { height: 50, perLetter: 7.8, padding: 28, mostLetters: 34, ofJob: 16, ofExternal: 24 };
const ENDS: Record<string, string> = {
  'many-to-one': 'n:1',
  'one-to-one': '1:1',
  'one-to-many': '1:n',
  'many-to-many': 'n:m',
};
const KIND_LABELS = { reference: 'reference table', union: 'union', external: 'outside the catalog', job: 'job' };

/** The two lines of a box. Paths and the names of jobs differ at their ends, so those are kept. */
function linesOf({ name, kind, owner, troubled, job }: Graph['nodes'][number]): [title: string, below: string] {
  const endOf = (text: string, most: number): string => (text.length > most ? `…${text.slice(1 - most)}` : text);
  if (job)
    return [endOf(job.name, NODE.ofJob), troubled ? 'failed job' : clipped(`job in ${job.namespace}`, NODE.ofJob)];
  const title = kind === 'external' ? endOf(name, NODE.ofExternal) : clipped(name, NODE.mostLetters);
  return [title, troubled ? 'needs attention' : kind === 'asset' ? (owner ?? 'no owner') : KIND_LABELS[kind]];
}

interface Point {
  readonly x: number;
  readonly y: number;
}

/** Level at both ends, and through the points that keep it clear of the boxes. */
function curve(points: readonly Point[]): string {
  return points
    .map(({ x, y }, i) => {
      const before = points[i - 1];
      return before ? `C${(before.x + x) / 2},${before.y} ${(before.x + x) / 2},${y} ${x},${y}` : `M${x},${y}`;
    })
    .join('');
}

function layOut({ nodes, edges }: Graph) {
  const graph = new DagreGraph({ multigraph: true }).setGraph({
    rankdir: 'LR',
    nodesep: 12,
    ranksep: nodes.some(({ job }) => job) ? 36 : 100,
    marginx: 24,
    marginy: 24,
  });
  // Numbers, because the layout keeps its nodes in a plain object, where a name such as `constructor` would go wrong.
  const ids = new Map(nodes.map(({ name }, i) => [name, String(i)]));
  const idOf = (name: string): string => ids.get(name) ?? '';
  const boxes = nodes.map((node) => {
    const [title, about] = linesOf(node);
    const below = clipped(about, NODE.mostLetters);
    const width = Math.max(title.length * NODE.perLetter, below.length * 6.4) + NODE.padding;
    return { ...node, title, below, width };
  });
  for (const { name, width } of boxes) graph.setNode(idOf(name), { width, height: NODE.height });
  const lines = edges.map((edge, i) => {
    const text = edge.fromColumn ? `${clipped(edge.fromColumn, 24)}  ${ENDS[edge.type ?? ''] ?? ''}` : '';
    const ends = { v: idOf(edge.from), w: idOf(edge.to), name: String(i) };
    graph.setEdge(ends, { width: text.length * 7, height: text ? 22 : 0, labelpos: 'c' });
    return { text, ends };
  });
  layout(graph);
  // The boxes of one column are equally wide.
  const placed = boxes.map(({ name }) => graph.node(idOf(name)));
  for (const column of groupBy(placed, ({ x }) => x).values()) {
    const width = Math.max(...column.map((box) => box.width));
    for (const box of column) box.width = width;
  }
  return {
    size: graph.graph(),
    boxes: boxes.map((box) => ({
      ...box,
      width: graph.node(idOf(box.name)).width as number,
      at: graph.node(idOf(box.name)) as Point,
    })),
    lines: lines.map(({ text, ends }) => {
      const { points, x, y } = graph.edge(ends) as Point & { points: Point[] };
      const [from, to] = [graph.node(ends.v), graph.node(ends.w)];
      const between = text
        ? [
            { x: x - text.length * 3.5, y },
            { x: x + text.length * 3.5, y },
          ]
        : [];
      const inner = points.length > 3 ? points.slice(1, -1) : between;
      const forward = [{ x: from.x + from.width / 2, y: from.y }, ...inner, { x: to.x - to.width / 2 - 2, y: to.y }];
      return { id: ends.name, text, x, y, path: curve(from.x < to.x ? forward : points) };
    }),
  };
}

interface DiagramProps {
  readonly label: string;
  readonly graph: Graph;
  readonly focus?: string;
  readonly hrefOf: (name: string) => string;
}

export function Diagram({ label, graph, focus, hrefOf }: DiagramProps): ReactNode {
  const { size, boxes, lines } = useMemo(() => layOut(graph), [graph]);
  const [arrow, holder] = [useId(), useRef<HTMLDivElement>(null)];
  useEffect(() => {
    const [at, view] = [boxes.find(({ name }) => name === focus)?.at, holder.current?.firstElementChild];
    if (at) view?.scrollTo(at.x - view.clientWidth / 2, at.y - view.clientHeight / 2);
  }, [boxes, focus]);
  return (
    <div className="card diagram" ref={holder}>
      <Scroller label={`${label}, diagram`}>
        {/* biome-ignore lint/a11y/noSvgWithoutTitle: the region around it has the name, and its links have theirs */}
        <svg width={size.width} height={size.height}>
          <marker id={arrow} viewBox="0 0 10 10" refX="9" refY="5" markerWidth="6" markerHeight="6" orient="auto">
            <path d="M0,0L10,5L0,10z" />
          </marker>
          {lines.map(({ id, path, text, x, y }) => (
            <g key={id} className="edge">
              <path d={path} markerEnd={`url(#${arrow})`} />
              {text && (
                <text x={x} y={y - 6}>
                  {text}
                </text>
              )}
            </g>
          ))}
          {boxes.map(({ name, kind, troubled, title, below, width, at }) => (
            <a
              key={name}
              href={hrefOf(name)}
              className={`node ${kind}${troubled ? ' troubled' : ''}`}
              aria-current={name === focus || undefined}
            >
              <title>{name}</title>
              <g transform={`translate(${at.x - width / 2},${at.y - NODE.height / 2})`}>
                <rect width={width} height={NODE.height} rx={kind === 'job' ? NODE.height / 2 : 8} />
                <text x="14" y="21">
                  {title}
                </text>
                <text x="14" y="38" className="below">
                  {below}
                </text>
              </g>
            </a>
          ))}
        </svg>
      </Scroller>
    </div>
  );
}
