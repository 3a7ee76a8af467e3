import type { UseQueryResult } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { SITE_WRITTEN } from '../data/source.ts';
import { moment } from '../format.ts';

/** When the catalog gave what a page shows. */
export function ReadAt({ query }: { readonly query: UseQueryResult }): ReactNode {
  if (!query.isSuccess || query.isPlaceholderData) return null;
  return <small>From the catalog as of {moment(SITE_WRITTEN ?? query.dataUpdatedAt / 1000)}.</small>;
}
