import { scalarOf } from '@cadastre/mql/constants';
import { parametersIn } from '@cadastre/mql/parameters';
import { syntaxProblem } from '@cadastre/mql/parse';
import type { Namespace } from '@cadastre/registry/model';
import type { Page } from '@cadastre/registry/pages';
import { useMutation } from '@tanstack/react-query';
import { type ReactNode, useId, useMemo, useRef, useState } from 'react';
import { Failure, Loaded, Notices } from '../components/states.tsx';
import { reasonOf } from '../data/http.ts';
import { asOf, datasetHref, did, MESH, namedBy, namedQueryHref, useGet } from '../data/registry.ts';
import { signInHref, useSession } from '../data/session.ts';
import { Dialog, Field, textIn } from '../registry/dialog.tsx';
import { useParam } from '../router.ts';
import { type Saved, type Saving, save, sourceOf } from './saving.ts';
import { type Asked, countText, useSummary } from './summary.ts';

interface SaveProps {
  readonly as: Saved;
  readonly asked?: Asked;
  readonly namespace?: string;
  readonly onClose: () => void;
}

function Count({ asked }: { readonly asked: Asked }): ReactNode {
  const summary = useSummary(asked, true);
  return (
    <Loaded query={summary} what="Counting">
      {(total) => (
        <>
          <p>
            It gives <strong>{countText(total)}</strong>
            {asked.includeRetired && ', retired ones included'}, {asOf(summary)}.
          </p>
          <Notices texts={total.warnings} />
        </>
      )}
    </Loaded>
  );
}

function NamespaceField({ given }: { readonly given?: string }): ReactNode {
  const [id, user] = [useId(), useSession().data?.user];
  const own = useGet<Page<Namespace>>('namespaces', { owner_user: user?.admin ? undefined : user?.name, limit: 1000 });
  return (
    <>
      <Field label="Namespace" name="namespace" required list={id} defaultValue={given} />
      <datalist id={id}>
        {own.data?.items.map(({ name }) => name !== MESH && <option key={name} value={name} />)}
      </datalist>
    </>
  );
}

export function SaveDialog({ as, asked, namespace, onClose }: SaveProps): ReactNode {
  const [user, edited] = [useSession().data?.user, useParam('edit')];
  const given = as === 'named query' && edited ? namedBy(edited) : { namespace, name: undefined };
  const source = as === 'named query' ? asked?.query : undefined;
  const names = useMemo(() => (source && !syntaxProblem(source) ? parametersIn(source) : []), [source]);
  const [isCancelled, setCancelled] = useState(false);
  const cancelled = useRef(false);
  const cancel = (is: boolean): void => {
    cancelled.current = is;
    setCancelled(is);
  };
  const saving = useMutation({
    onMutate: () => cancel(false),
    mutationFn: (what: Saving) => save(what, () => cancelled.current),
  });
  const submit = (form: FormData): void => {
    const [namespace = '', name = '', description] = ['namespace', 'name', 'description'].map((one) =>
      textIn(form, one),
    );
    const defaults = names.map((one) => [one, textIn(form, `$${one}`)] as const);
    const parameters = Object.fromEntries(defaults.map(([one, text]) => [one, text ? scalarOf(text) : null]));
    saving.mutate({ as, asked, parameters, named: { namespace, name, description: description || undefined } });
  };
  const { variables: tried, isPending, isSuccess, data: isSaved } = saving;
  const reason = reasonOf(saving.error);
  const offer = (consent: Saving['consent'], label: string): ReactNode => (
    <button type="button" onClick={() => tried && saving.mutate({ ...tried, consent })}>
      {label}
    </button>
  );
  return (
    <Dialog
      title={asked ? `Save as a ${as}` : `New ${as}`}
      action={user && !isSaved ? (isPending ? 'Saving…' : 'Save') : undefined}
      isPending={isPending}
      onSubmit={submit}
      onChange={() => !isPending && saving.reset()}
      onCancel={() => cancel(true)}
      onClose={onClose}
    >
      {asked && (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: a long query scrolls, also by keyboard
        <pre className="mql" tabIndex={0}>
          {as === 'dataset' ? asked.query : sourceOf(asked)}
        </pre>
      )}
      {asked && (names.length ? <p>What it gives depends on its parameters.</p> : <Count asked={asked} />)}
      {!user && (
        <p>
          <a href={signInHref()}>Sign in</a> first. Only a namespace's owners can save there.
        </p>
      )}
      {user && !isSaved && (
        <>
          <NamespaceField given={given.namespace} />
          <Field label="Name" name="name" required defaultValue={given.name} />
          <Field label="Description" name="description" />
          {names.map((one) => (
            <Field key={one} label={`Default of $${one}`} name={`$${one}`} placeholder="None: it has to be given" />
          ))}
        </>
      )}
      {saving.isError && <Failure error={saving.error} />}
      {reason === 'exists' && asked && offer('replace', as === 'dataset' ? 'Replace its files' : 'Replace it')}
      {reason === 'not_found' && offer('namespace', `Create the namespace ${tried?.named.namespace} and save`)}
      {isPending && isCancelled && <p role="status">Cancelling…</p>}
      {isSuccess && !isSaved && <p role="status">Cancelled. Nothing was saved.</p>}
      {isSaved && tried && (
        <p role="status">
          {isCancelled && 'It was too late to cancel. '}
          Saved as <a href={(as === 'dataset' ? datasetHref : namedQueryHref)(tried.named)}>{did(tried.named)}</a>.
        </p>
      )}
    </Dialog>
  );
}
