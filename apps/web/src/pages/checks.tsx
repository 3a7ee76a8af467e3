import { tallyText } from '@cadastre/quality/checks/tally';
import type { ReactNode } from 'react';
import { STATUS_TEXT } from '../components/badges.tsx';
import { CheckTable } from '../components/check-table.tsx';
import { Choice, refine } from '../components/controls.tsx';
import { Page } from '../components/page.tsx';
import { Empty, Loaded } from '../components/states.tsx';
import { Pager } from '../components/table.tsx';
import { useCatalog } from '../data/catalog.ts';
import { PAGE_SIZE } from '../data/source.ts';
import { period } from '../format.ts';
import { href, useChoice, useParam } from '../router.ts';

const STATUSES = ['failed', 'not_evaluated', 'passed'] as const;

export function ChecksPage(): ReactNode {
  const [status, entity, cursor] = [useChoice('status', STATUSES), useParam('entity'), useParam('cursor')];
  const checks = useCatalog('checks', { status, entity, cursor, limit: PAGE_SIZE }, { keep: true });
  const all = useCatalog('overview', {}, { enabled: !entity }).data?.checks;
  const totals = !entity && all?.newest ? ` ${tallyText(all)}, ${period(all)}.` : '';
  const options = [['', 'any'] as const, ...STATUSES.map((one) => [one, STATUS_TEXT[one]] as const)];
  return (
    <Page
      title="Checks"
      lead={`The last run on ${entity ?? 'each table'}, failures first.${totals}`}
      actions={
        <Choice label="Status" value={status ?? ''} options={options} onChange={(status) => refine({ status })} />
      }
    >
      <Loaded query={checks}>
        {(page) =>
          page.total > 0 ? (
            <div className="card stacking">
              <CheckTable checks={page.items} />
              <Pager page={page} total={page.total} />
            </div>
          ) : status ? (
            <Empty title="No check has this status.">
              <a href={href('checks')}>Show every check</a>
            </Empty>
          ) : (
            <Empty title="No checks have been run.">
              Run <code>cadastre check</code>. It derives them from the contracts.
            </Empty>
          )
        }
      </Loaded>
    </Page>
  );
}
