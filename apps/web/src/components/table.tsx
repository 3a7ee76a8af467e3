import { grouped } from '@cadastre/core/text';
import { type ReactNode, useRef } from 'react';
import { changed, go, useParam } from '../router.ts';

export interface Column<T> {
  readonly head: string;
  readonly cell: (row: T) => ReactNode;
  /** `number` is set to the right, `wide` takes the room that is left, and `short` never wraps. */
  readonly kind?: 'number' | 'wide' | 'short';
}

/** What is too wide scrolls by itself, and can be scrolled by keyboard. */
export function Scroller({ label, children }: { readonly label: string; readonly children: ReactNode }): ReactNode {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a scrolling region has to take the focus
    <section className="scroller" aria-label={label} tabIndex={0}>
      {children}
    </section>
  );
}

interface TableProps<T> {
  readonly label: string;
  readonly columns: readonly (Column<T> | false)[];
  readonly rows: readonly T[];
}

export function Table<T>({ label, columns, rows }: TableProps<T>): ReactNode {
  const shown = columns.filter((column) => column !== false).map((column, place) => ({ ...column, place }));
  return (
    <Scroller label={`${label}, table`}>
      <table aria-label={label}>
        <thead>
          <tr>
            {shown.map(({ head, kind, place }) => (
              <th key={place} scope="col" className={kind}>
                {head}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {[...rows.entries()].map(([line, row]) => (
            <tr key={line}>
              {shown.map(({ head, cell, kind, place }) => (
                <td key={place} className={kind} data-head={head}>
                  {cell(row)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </Scroller>
  );
}

interface PagerProps {
  readonly page: { readonly items: readonly unknown[]; readonly next: string | null };
  readonly total?: number;
}

/** Cursors only lead forward, so the way back is remembered for as long as the app is open. */
const before = new Map<string, string>();

export function Pager({ page: { items, next }, total }: PagerProps): ReactNode {
  const [cursor, from] = [useParam('cursor'), Number(useParam('from')) || 0];
  const own = useRef<HTMLElement>(null);
  if (!cursor && !next) return null;
  const turn = (target: string): void => {
    go(target);
    own.current?.parentElement?.scrollIntoView();
  };
  const forward = (): void => {
    const target = changed({ cursor: next, from: from + items.length });
    before.set(target, changed({}));
    turn(target);
  };
  const previous = before.get(changed({}));
  return (
    <nav className="pager" aria-label="Pages" ref={own}>
      <span className="muted">
        {grouped(from + 1)}–{grouped(from + items.length)}
        {total !== undefined && ` of ${grouped(total)}`}
      </span>
      <button type="button" disabled={!cursor} onClick={() => turn(previous ?? changed({ cursor: null, from: null }))}>
        {previous || !cursor ? 'Previous' : 'First'}
      </button>
      <button type="button" disabled={!next} onClick={forward}>
        Next
      </button>
    </nav>
  );
}
