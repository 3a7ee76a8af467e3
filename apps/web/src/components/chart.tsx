import { type PlotOptions, plot } from '@observablehq/plot';
import { type ReactNode, useEffect, useRef, useState } from 'react';

interface ChartProps {
  /** What the chart shows, for those who cannot see it. */
  readonly label: string;
  readonly options: (width: number) => PlotOptions;
}

export function Chart({ label, options }: ChartProps): ReactNode {
  const holder = useRef<HTMLDivElement>(null);
  const [width, setWidth] = useState(0);
  useEffect(() => {
    const observer = new ResizeObserver(([entry]) => setWidth(Math.floor(entry?.contentRect.width ?? 0)));
    if (holder.current) observer.observe(holder.current);
    return () => observer.disconnect();
  }, []);
  useEffect(() => {
    if (width === 0) return;
    const figure = plot({ width, ...options(width) });
    // The content security policy refuses Plot's own style element. Its rules are in charts.css.
    figure.querySelector('style')?.remove();
    figure.removeAttribute('font-size');
    figure.setAttribute('aria-hidden', 'true');
    holder.current?.replaceChildren(figure);
  }, [width, options]);
  return <div className="chart" role="img" aria-label={label} ref={holder} />;
}

/** Evenly spaced labels from a long list, at most `room` of them, so that they do not overlap. */
export function everyNth<T>(labels: readonly T[], room: number): T[] {
  const step = Math.ceil(labels.length / Math.max(1, Math.floor(room)));
  return labels.filter((_, i) => i % step === 0);
}

/** The pixels that the longest of some labels takes, once it is clipped. */
export function labelWidth(labels: readonly string[], most: number): number {
  return (
    7 *
      Math.min(
        most,
        labels.reduce((longest, { length }) => Math.max(longest, length), 0),
      ) +
    14
  );
}
