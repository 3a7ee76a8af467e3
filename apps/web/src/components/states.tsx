import { messageOf } from '@cadastre/core/errors';
import type { UseQueryResult } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { reasonOf } from '../data/http.ts';
import { signInHref } from '../data/session.ts';
import { href } from '../router.ts';

export function Empty({ title, children }: { readonly title: string; readonly children?: ReactNode }): ReactNode {
  return (
    <div className="empty">
      <strong>{title}</strong>
      {children && <div>{children}</div>}
    </div>
  );
}

export function Loading({ what = '' }: { readonly what?: string }): ReactNode {
  return (
    <p className="loading" role="status">
      {what || 'Loading'}…
    </p>
  );
}

export function Notice({ children }: { readonly children: ReactNode }): ReactNode {
  return <div className="notice warn">{children}</div>;
}

export function Notices({ texts }: { readonly texts: readonly string[] }): ReactNode {
  return [...new Set(texts)].map((text) => <Notice key={text}>{text}</Notice>);
}

export function Reload(): ReactNode {
  return (
    <button type="button" onClick={() => location.reload()}>
      Reload
    </button>
  );
}

export function Failure({ error, retry }: { readonly error: unknown; readonly retry?: () => void }): ReactNode {
  const reason = reasonOf(error);
  return (
    <div className="notice bad" role="alert">
      <p className="message">{messageOf(error)}</p>
      {reason === 'unauthenticated' && <a href={signInHref()}>Sign in</a>}
      {reason === 'outdated' && <Reload />}
      {reason === 'not_found' && retry && <a href={href('')}>Go to the overview</a>}
      {retry && ['unavailable', 'timeout', 'too_many_requests', 'internal'].includes(reason ?? '') && (
        <button type="button" onClick={retry}>
          Try again
        </button>
      )}
    </div>
  );
}

interface LoadedProps<T> {
  readonly query: UseQueryResult<T>;
  readonly what?: string;
  readonly children: (data: T) => ReactNode;
}

export function Loaded<T>({ query, what, children }: LoadedProps<T>): ReactNode {
  if (query.isError) return <Failure error={query.error} retry={query.refetch} />;
  return query.isPending ? <Loading what={what} /> : children(query.data);
}
