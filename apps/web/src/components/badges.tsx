import { count, grouped } from '@cadastre/core/text';
import type { Asset } from '@cadastre/views/schemas/assets';
import type { CheckStatus, Freshness, Tally } from '@cadastre/views/schemas/checks';
import type { ReactNode } from 'react';
import { age, moment } from '../format.ts';
import { href } from '../router.ts';

export type Tone = 'good' | 'warn' | 'bad' | 'plain' | 'accent';

export function Badge({ tone = 'plain', children }: { readonly tone?: Tone; readonly children: ReactNode }): ReactNode {
  return <span className={`badge ${tone}`}>{children}</span>;
}

export function None({ children }: { readonly children?: ReactNode }): ReactNode {
  return <span className={children ? 'muted' : 'muted blank'}>{children ?? '–'}</span>;
}

/** When a figure was measured. */
export function When({ at, children }: { readonly at?: string | null; readonly children?: ReactNode }): ReactNode {
  return (
    at && (
      <small className="when">
        {children} <time dateTime={at}>{moment(at)}</time>
      </small>
    )
  );
}

export const STATUS_TEXT = { passed: 'passed', failed: 'failed', not_evaluated: 'not evaluated' } as const;
const STATUS_TONE = { passed: 'good', failed: 'bad', not_evaluated: 'warn' } as const;

export function StatusBadge({ status }: { readonly status: CheckStatus }): ReactNode {
  return <Badge tone={STATUS_TONE[status]}>{STATUS_TEXT[status]}</Badge>;
}

type Compared = Pick<Asset, 'status' | 'comparedAt'> & Partial<Pick<Asset, 'behind'>>;

function driftVerdict({ status, behind = [] }: Compared): ReactNode {
  if (behind.length > 0 && (status ?? 'fresh') === 'fresh') return <Badge tone="warn">behind its inputs</Badge>;
  if (status === null) return <None>not compared</None>;
  if (status === 'fresh') return <Badge tone="good">in step</Badge>;
  if (status === 'partial') return <Badge tone="bad">read in part</Badge>;
  if (status === 'unchecked') return <Badge tone="warn">unreachable</Badge>;
  if (status === 'unreadable') return <Badge tone="bad">unreadable</Badge>;
  return <Badge tone={status === 'estimate' ? 'warn' : 'bad'}>stale: {status}</Badge>;
}

export function DriftBadge(compared: Compared): ReactNode {
  return (
    <>
      {driftVerdict(compared)}
      <When at={compared.comparedAt} />
    </>
  );
}

/** As in the report of `check`, an anomaly that fails no run is a warning and not a failure. */
export function tallyVerdict({ passed, failed, warnings, notEvaluated }: Omit<Tally, 'ranAt'>): [Tone, string] {
  if (failed > warnings) return ['bad', `${grouped(failed - warnings)} failed`];
  if (warnings) return ['warn', count(warnings, 'warning')];
  return notEvaluated ? ['warn', `${grouped(notEvaluated)} not evaluated`] : ['good', `${grouped(passed)} passed`];
}

export function ChecksBadge({ checks }: { readonly checks: Tally | null }): ReactNode {
  if (!checks) return <None>not run</None>;
  const [tone, text] = tallyVerdict(checks);
  return (
    <>
      <Badge tone={tone}>{text}</Badge>
      <When at={checks.ranAt} />
    </>
  );
}

/** The last check was made against another SLA than the contract has now. */
export const hasNewSla = ({ checkedSlaMinutes, slaMinutes }: Freshness): boolean =>
  checkedSlaMinutes !== null && checkedSlaMinutes !== slaMinutes;

export function FreshnessVerdict(freshness: Freshness): ReactNode {
  const { status, ageMinutes } = freshness;
  if (status === null) return <None>not checked</None>;
  if (status === 'not_evaluated') return <StatusBadge status={status} />;
  const old = ageMinutes === null ? [] : [age(ageMinutes)];
  if (hasNewSla(freshness)) return <Badge tone="warn">{['SLA changed', ...old].join(': ')}</Badge>;
  if (status === 'failed') return <Badge tone="bad">{['late', ...old].join(': ')}</Badge>;
  return <Badge tone="good">{old[0] ?? 'on time'}</Badge>;
}

export function FreshnessBadge({ freshness }: { readonly freshness: Freshness | null }): ReactNode {
  if (!freshness) return <None>no SLA</None>;
  return (
    <>
      <FreshnessVerdict {...freshness} />
      <When at={freshness.ranAt} />
    </>
  );
}

export const tableHref = (name: string, isAsset: boolean): string => href(isAsset ? 'asset' : 'table', { name });

export function TableName({ name, asset = true }: { readonly name: string; readonly asset?: boolean }): ReactNode {
  return <a href={tableHref(name, asset)}>{name}</a>;
}

export function TableNames({ tables }: { readonly tables: readonly { name: string; asset?: boolean }[] }): ReactNode {
  return (
    <ul className="inline">
      {tables.map((table) => (
        <li key={table.name}>
          <TableName {...table} />
        </li>
      ))}
    </ul>
  );
}
