import { grouped } from '@cadastre/core/text';
import type { ReactNode } from 'react';

/** The slider moves through powers of ten. A constant beyond them can be typed. */
const POWERS = [1, 2, 3, 4, 5, 6, 7, 8] as const;
/** No two steps round to the same two digits, so every press of an arrow key moves it. */
const STEP = 0.05;

interface SliderProps {
  readonly constant: number;
  readonly onChange: (constant: number) => void;
}

export function ConstantSlider({ constant, onChange }: SliderProps): ReactNode {
  return (
    <div className="slider">
      <input
        type="range"
        aria-label="File constant"
        aria-valuetext={grouped(constant)}
        min={POWERS[0]}
        max={POWERS.at(-1)}
        step={STEP}
        value={Math.log10(Math.max(1, constant))}
        onChange={({ target }) => onChange(Number((10 ** target.valueAsNumber).toPrecision(2)))}
      />
      <div className="scale" aria-hidden="true">
        {POWERS.map((power) => (
          <span key={power}>{(10 ** power).toLocaleString('en', { notation: 'compact' })}</span>
        ))}
      </div>
    </div>
  );
}
