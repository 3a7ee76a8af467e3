import { grouped } from '@cadastre/core/text';
import type { Concern, Overview } from '@cadastre/views/schemas/assets';
import type { ReactNode } from 'react';
import type { Tone } from '../components/badges.tsx';
import { refine } from '../components/controls.tsx';
import { useChoice } from '../router.ts';

export const CONCERNS: Record<Concern, { title: string; word: string; tone: Tone }> = {
  failing: { title: 'Failing checks', word: 'failing', tone: 'bad' },
  late: { title: 'Late', word: 'late', tone: 'bad' },
  anomalous: { title: 'Anomalies', word: 'anomaly', tone: 'warn' },
  behind: { title: 'Behind inputs', word: 'behind', tone: 'warn' },
  stale: { title: 'Stale entries', word: 'stale', tone: 'bad' },
  unreadable: { title: 'Unreadable', word: 'unreadable', tone: 'bad' },
  unchecked: { title: 'Unreachable', word: 'unreachable', tone: 'warn' },
};
const KINDS = Object.keys(CONCERNS) as Concern[];

export const useConcern = (): Concern | undefined => useChoice('concern', KINDS);

/** Each filters the page. Checks and anomalies are counted as `check` counts them, and the others by their tables. */
export function Tiles({ concerns, checks }: Overview): ReactNode {
  const chosen = useConcern();
  const totals = { ...concerns, failing: checks.failed - checks.warnings, anomalous: checks.warnings };
  return (
    <div className="tiles">
      {KINDS.map((concern) => (
        <button
          key={concern}
          type="button"
          className={totals[concern] > 0 ? `tile ${CONCERNS[concern].tone}` : 'tile'}
          aria-pressed={concern === chosen}
          onClick={() => refine({ concern: concern === chosen ? null : concern })}
        >
          <span>{CONCERNS[concern].title}</span> <b>{grouped(totals[concern])}</b>
        </button>
      ))}
    </div>
  );
}
