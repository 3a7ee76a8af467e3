import { count, grouped } from '@cadastre/core/text';
import type { AssetDetail } from '@cadastre/views/schemas/assets';
import { worstFirst } from '@cadastre/views/select';
import type { ReactNode } from 'react';
import { CheckTable } from '../components/check-table.tsx';
import { Toggle } from '../components/controls.tsx';
import { Section } from '../components/page.tsx';
import { Empty, Loaded } from '../components/states.tsx';
import { useCatalog } from '../data/catalog.ts';
import { moment, shellWord } from '../format.ts';
import { changed, go, useParam } from '../router.ts';

export function History({ name, contract, checks: last }: AssetDetail): ReactNode {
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
        note={last && `Last run ${moment(last.ranAt)}. The newest run is on the right.`}
        actions={toggle}
      >
        <Loaded query={query}>
          {({ runs, checks }) => {
            if (runs.length === 0) {
              return (
                <Empty title="It has not been checked.">
                  {contract ? 'Run' : 'Give it a contract, and run'} <code>cadastre check {shellWord(name)}</code>.
                </Empty>
              );
            }
            const shown = checks.filter(
              ({ history }) => showsAll || history.some((status) => status && status !== 'passed'),
            );
            return (
              <>
                <p className="run-label">Failures in each run</p>
                <ol className="run-list">
                  {runs.toReversed().map(({ run, ranAt, passed, failed, notEvaluated }) => {
                    const text = `${moment(ranAt)}: ${grouped(passed)} passed, ${grouped(failed)} failed, ${grouped(notEvaluated)} not evaluated`;
                    return (
                      <li
                        key={run}
                        className={failed ? 'bad' : notEvaluated ? 'warn' : 'good'}
                        title={text}
                        aria-label={text}
                      >
                        {failed || (notEvaluated ? '?' : 0)}
                      </li>
                    );
                  })}
                </ol>
                {shown.length > 0 ? (
                  <CheckTable ofOne checks={shown.toSorted(worstFirst)} />
                ) : (
                  <p className="inset muted">
                    {count(checks.length, 'check')} passed in{' '}
                    {runs.length > 1 ? `each of the last ${runs.length} runs` : 'its one run'}.
                  </p>
                )}
              </>
            );
          }}
        </Loaded>
      </Section>
    </div>
  );
}
