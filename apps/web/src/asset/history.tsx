import { count, shellWord } from '@cadastre/core/text';
import { tallyText } from '@cadastre/quality/checks/tally';
import type { CheckHistory } from '@cadastre/views/schemas/checks';
import type { TableDetail } from '@cadastre/views/schemas/detail';
import { worstFirst } from '@cadastre/views/select';
import type { ReactNode } from 'react';
import { tallyVerdict } from '../components/badges.tsx';
import { CheckTable } from '../components/check-table.tsx';
import { Toggle } from '../components/controls.tsx';
import { Section } from '../components/page.tsx';
import { Empty, Loaded } from '../components/states.tsx';
import { useCatalog } from '../data/catalog.ts';
import { moment } from '../format.ts';
import { changed, go, useParam } from '../router.ts';

function Runs({ runs }: Pick<CheckHistory, 'runs'>): ReactNode {
  return (
    <>
      <p className="run-label">Failures in each run</p>
      <ol className="run-list">
        {runs.toReversed().map((one) => {
          const text = `${moment(one.ranAt)}: ${tallyText(one)}`;
          return (
            <li key={one.run} className={tallyVerdict(one)[0]} title={text} aria-label={text}>
              {one.failed - one.warnings || (one.warnings ? '!' : one.notEvaluated ? '?' : 0)}
            </li>
          );
        })}
      </ol>
    </>
  );
}

/** For a history in which nothing ever failed. Not every run need have had every check. */
function allPassed({ runs, checks, earlier }: CheckHistory): string {
  const passed = `${count(checks.length, 'check')} passed in`;
  if (runs.length === 1) return `${passed} its one run.`;
  const isSteady = earlier.length === 0 && checks.every(({ history }) => history.every(Boolean));
  return isSteady
    ? `${passed} each of the last ${runs.length} runs.`
    : `${passed} the last run. The ${count(runs.length - 1, 'run')} before it had other checks, and none failed.`;
}

function Results({ history, showsAll }: { readonly history: CheckHistory; readonly showsAll: boolean }): ReactNode {
  const { runs, checks, earlier, pending } = history;
  const shown = [...checks.toSorted(worstFirst), ...earlier].filter(
    (check) => showsAll || check.history.some((status) => status && status !== 'passed'),
  );
  return (
    <>
      <Runs runs={runs} />
      {pending > 0 && <p className="inset">The contract has gained {count(pending, 'check')} since the last run.</p>}
      {shown.length > 0 ? <CheckTable ofOne checks={shown} /> : <p className="inset muted">{allPassed(history)}</p>}
    </>
  );
}

export function History({
  name,
  contract,
  checks: last,
}: Pick<TableDetail, 'name' | 'contract' | 'checks'>): ReactNode {
  const query = useCatalog('checks/history', { name });
  const showsAll = useParam('checks') === 'all';
  const toggle = last && (
    <Toggle
      label="Also those that always passed"
      checked={showsAll}
      onChange={(on) => go(changed({ checks: on ? 'all' : null }), { replace: true })}
    />
  );
  return (
    <div className="stacking">
      <Section
        title="Check history"
        note={last && `The last run, at ${moment(last.ranAt)}: ${tallyText(last)}. The newest run is on the right.`}
        actions={toggle}
      >
        <Loaded query={query}>
          {(history) =>
            history.runs.length > 0 ? (
              <Results history={history} showsAll={showsAll} />
            ) : (
              <Empty title="It has not been checked.">
                {contract ? 'Run' : 'Give it a contract, and run'} <code>cadastre check {shellWord(name)}</code>.
              </Empty>
            )
          }
        </Loaded>
      </Section>
    </div>
  );
}
