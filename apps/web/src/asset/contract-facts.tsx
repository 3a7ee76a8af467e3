import type { TableDetail } from '@cadastre/views/schemas/detail';
import type { ReactNode } from 'react';
import { ChecksBadge, FreshnessBadge, hasNewSla, None } from '../components/badges.tsx';
import { duration, moment } from '../format.ts';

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

/** The history does not keep a rule's text, so a result may stand beside a rule that has been edited since. */
export function contractNotices(table: Pick<TableDetail, 'contractProblems' | 'contractSavedAt' | 'checks'>): string[] {
  const { contractProblems, contractSavedAt, checks } = table;
  if (!checks || !contractSavedAt || contractSavedAt <= checks.ranAt) return [...contractProblems];
  return [
    ...contractProblems,
    `Its contract was saved at ${moment(contractSavedAt)}, after the last run of checks. The results here are for the contract as it was.`,
  ];
}
