import { grouped } from '@cadastre/core/text';
import type { QuerySummary } from '@cadastre/registry/api';
import type { ReactNode } from 'react';
import { Loaded } from '../components/states.tsx';
import { useAnswer } from '../data/registry.ts';
import { href } from '../router.ts';

/** Counts and lists of files outside the Query page take in retired ones, so their links do too. */
export const filesHref = (q: string): string => href('query', { q, retired: true });

interface FileCountProps {
  readonly total: number;
  /** The query for the same files. */
  readonly query: string;
  readonly asOf: string;
}

export function FileCount({ total, query, asOf }: FileCountProps): ReactNode {
  const retired = useAnswer<QuerySummary>('query/count', {
    query: `${query} where retired = true`,
    includeRetired: true,
  });
  return (
    <>
      <a href={filesHref(query)}>{grouped(total)}</a>
      {!retired.isPending && (
        <Loaded query={retired}>{({ count }) => count > 0 && `, ${grouped(count)} of them retired`}</Loaded>
      )}
      <small>{asOf}</small>
    </>
  );
}
