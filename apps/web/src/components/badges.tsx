import { grouped } from '@cadastre/core/text';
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

export const STATUS_TEXT = { passed: 'passed', failed: 'failed', not_evaluated: 'not evaluated' } as const;
const STATUS_TONE = { passed: 'good', failed: 'bad', not_evaluated: 'warn' } as const;

export function StatusBadge({ status }: { readonly status: CheckStatus }): ReactNode {
  return <Badge tone={STATUS_TONE[status]}>{STATUS_TEXT[status]}</Badge>;
}

export function DriftBadge({
  status,
  verifiedAt,
  behind = [],
}: Pick<Asset, 'status'> & Partial<Pick<Asset, 'verifiedAt' | 'behind'>>): ReactNode {
  if (behind.length > 0 && (status ?? 'fresh') === 'fresh')
    return (
      <span title={`${behind.join(', ')} changed since this was made`}>
        <Badge tone="warn">behind</Badge>
      </span>
    );
  if (status === null) return <None>not compared</None>;
  if (status === 'fresh')
    return (
      <span title={verifiedAt ? `Compared with storage at ${moment(verifiedAt)}` : undefined}>
        <Badge tone="good">in step</Badge>
      </span>
    );
  if (status === 'partial') return <Badge tone="bad">read in part</Badge>;
  if (status === 'unchecked') return <Badge tone="warn">unreachable</Badge>;
  if (status === 'unreadable') return <Badge tone="bad">unreadable</Badge>;
  return <Badge tone={status === 'estimate' ? 'warn' : 'bad'}>stale: {status}</Badge>;
}

export function ChecksBadge({ checks }: { readonly checks: Tally | null }): ReactNode {
  if (!checks) return <None>not run</None>;
  if (checks.failed) return <Badge tone="bad">{grouped(checks.failed)} failed</Badge>;
  if (checks.notEvaluated) return <Badge tone="warn">{grouped(checks.notEvaluated)} not evaluated</Badge>;
  return <Badge tone="good">{grouped(checks.passed)} passed</Badge>;
}

export function FreshnessBadge({ freshness }: { readonly freshness: Freshness | null }): ReactNode {
  if (!freshness) return <None>no SLA</None>;
  const { status, ageMinutes } = freshness;
  if (status === null) return <None>not checked</None>;
  if (status === 'not_evaluated') return <StatusBadge status={status} />;
  const verdict = status === 'failed' ? 'late' : 'on time';
  if (ageMinutes === null) return <Badge tone={STATUS_TONE[status]}>{verdict}</Badge>;
  return <Badge tone={STATUS_TONE[status]}>{status === 'failed' ? `late: ${age(ageMinutes)}` : age(ageMinutes)}</Badge>;
}

/** A table's name, as a link if it is an asset. */
export function TableName({ name, asset = true }: { readonly name: string; readonly asset?: boolean }): ReactNode {
  return asset ? <a href={href('asset', { name })}>{name}</a> : <span>{name}</span>;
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
