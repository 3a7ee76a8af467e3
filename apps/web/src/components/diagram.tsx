import type { Graph } from '@cadastre/views/schemas/graph';
import { type ReactNode, useEffect, useId, useMemo, useRef } from 'react';
import { BOX_HEIGHT, layOut } from './diagram-layout.ts';
import { Scroller } from './table.tsx';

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
    const [at, view] = [boxes.find(({ name }) => name === focus), holder.current?.firstElementChild];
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
          {[...lines.entries()].map(([i, { path, text, x, y }]) => (
            <g key={i} className="edge">
              <path d={path} markerEnd={`url(#${arrow})`} />
              {text && (
                <text x={x} y={y - 6}>
                  {text}
                </text>
              )}
            </g>
          ))}
          {boxes.map(({ name, kind, troubled, title, below, width, x, y }) => (
            <a
              key={name}
              href={hrefOf(name)}
              className={`node ${kind}${troubled ? ' troubled' : ''}`}
              aria-current={name === focus || undefined}
            >
              <title>{name}</title>
              <g transform={`translate(${x - width / 2},${y - BOX_HEIGHT / 2})`}>
                <rect width={width} height={BOX_HEIGHT} rx={kind === 'job' ? BOX_HEIGHT / 2 : 8} />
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
