import { grouped } from '@cadastre/core/text';
import { type ReactNode, useEffect, useRef } from 'react';
import { changed, go, useParam } from '../router.ts';

export interface Column<T> {
  readonly head: string;
  readonly cell: (row: T) => ReactNode;
  /** `number` is set right, `wide` takes the spare room, `short` never wraps, and `breakable` wraps anywhere. */
  readonly kind?: 'number' | 'wide' | 'short' | 'breakable';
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

/** The last turn of a page. Some lists are taken off the screen while they load, and their pager with them. */
let turned: { readonly to: string; readonly button: string } | undefined;

export function Pager({ page: { items, next }, total }: PagerProps): ReactNode {
  const [cursor, from] = [useParam('cursor'), Number(useParam('from')) || 0];
  const own = useRef<HTMLElement>(null);
  useEffect(() => {
    if (turned?.to !== changed({}) || document.activeElement !== document.body) return;
    own.current?.querySelector<HTMLElement>(`[name="${turned.button}"]`)?.focus({ preventScroll: true });
  }, []);
  if (!cursor && !next) return null;
  const turn = (button: string, to: string): void => {
    turned = { to, button };
    go(to);
    own.current?.parentElement?.scrollIntoView();
  };
  const previous = before.get(changed({}));
  const back = (): void => {
    if (cursor) turn('back', previous ?? changed({ cursor: null, from: null }));
  };
  const forward = (): void => {
    // While a page loads, the one before it may still be shown, and leads to where we are already.
    if (!next || next === cursor) return;
    const target = changed({ cursor: next, from: from + items.length });
    before.set(target, changed({}));
    turn('forward', target);
  };
  // A disabled button would lose the focus on the first and the last page.
  return (
    <nav className="pager" aria-label="Pages" ref={own}>
      <span className="muted" aria-live="polite">
        {grouped(from + 1)}–{grouped(from + items.length)}
        {total !== undefined && ` of ${grouped(total)}`}
      </span>
      <button type="button" name="back" aria-disabled={!cursor} onClick={back}>
        {previous || !cursor ? 'Previous' : 'First'}
      </button>
      <button type="button" name="forward" aria-disabled={!next} onClick={forward}>
        Next
      </button>
    </nav>
  );
}
