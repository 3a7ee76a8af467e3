import type { TableDetail } from '@cadastre/views/schemas/detail';
import type { ReactNode } from 'react';
import { ChecksBadge, FreshnessBadge, hasNewSla, None } from '../components/badges.tsx';
import { duration } from '../format.ts';

type Facts = Record<string, ReactNode>;

export function contractFacts({ owner, contract }: Pick<TableDetail, 'owner' | 'contract'>): Facts {
  return {
    Owner: owner ?? <None>none</None>,
    Contact: contract?.contact,
    Status: contract?.status,
    Tags: contract?.tags?.join(', '),
    Classification: contract?.classification,
  };
}

export function healthFacts({ freshness, checks }: Pick<TableDetail, 'freshness' | 'checks'>): Facts {
  return {
    SLA: freshness && (
      <>
        {duration(freshness.slaMinutes)}
        {hasNewSla(freshness) && <small>{duration(freshness.checkedSlaMinutes ?? 0)} at the last check</small>}
      </>
    ),
    Freshness: <FreshnessBadge freshness={freshness} />,
    Checks: <ChecksBadge checks={checks} />,
  };
}
