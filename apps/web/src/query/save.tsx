import type { Namespace } from '@cadastre/registry/model';
import type { Page } from '@cadastre/registry/pages';
import { useMutation } from '@tanstack/react-query';
import { type FormEvent, type ReactNode, useEffect, useId, useRef } from 'react';
import { Failure } from '../components/states.tsx';
import { post } from '../data/http.ts';
import { datasetHref, did, useGet } from '../data/registry.ts';
import { signInHref, useSession } from '../data/session.ts';
import { href } from '../router.ts';

export type Saved = 'named query' | 'dataset';

interface SaveProps {
  readonly as: Saved;
  readonly asked: { readonly query: string; readonly includeRetired: boolean };
  readonly onClose: () => void;
}

export function SaveDialog({ as, asked, onClose }: SaveProps): ReactNode {
  const [dialog, id, user] = [useRef<HTMLDialogElement>(null), useId(), useSession().data?.user];
  useEffect(() => dialog.current?.showModal(), []);
  const own = useGet<Page<Namespace>>('namespaces', { owner_user: user?.admin ? undefined : user?.name, limit: 1000 })
    .data?.items;
  const save = useMutation({
    async mutationFn(form: FormData) {
      const [namespace = '', name = '', description] = ['namespace', 'name', 'description'].map((field) =>
        String(form.get(field)).trim(),
      );
      const named = { namespace, name, description: description || undefined };
      if (as === 'dataset') await post('datasets', { dataset: named, selection: asked });
      else await post('named-queries', { ...named, source: asked.query });
      return named;
    },
  });
  const submit = (event: FormEvent<HTMLFormElement>): void => {
    event.preventDefault();
    save.mutate(new FormData(event.currentTarget));
  };
  const isAsking = user && !save.data;
  return (
    <dialog ref={dialog} aria-labelledby={id} onClose={onClose}>
      <form className="stack" onSubmit={submit}>
        <h2 id={id}>Save as a {as}</h2>
        {!user && (
          <p>
            <a href={signInHref()}>Sign in</a> first. Only a namespace's owners can save there.
          </p>
        )}
        {isAsking && (
          <>
            <label className="field">
              Namespace
              <input name="namespace" required list={`${id}-list`} autoComplete="off" />
            </label>
            <datalist id={`${id}-list`}>
              {own?.map(({ name }) => (
                <option key={name} value={name} />
              ))}
            </datalist>
            <label className="field">
              Name
              <input name="name" required autoComplete="off" />
            </label>
            <label className="field">
              Description
              <input name="description" autoComplete="off" />
            </label>
          </>
        )}
        {save.isError && <Failure error={save.error} />}
        {save.data && (
          <p role="status">
            Saved as{' '}
            <a
              href={
                as === 'dataset' ? datasetHref(save.data) : href('named-queries', { namespace: save.data.namespace })
              }
            >
              {did(save.data)}
            </a>
            .
          </p>
        )}
        <div className="row end">
          <button type="button" onClick={() => dialog.current?.close()}>
            {isAsking ? 'Cancel' : 'Close'}
          </button>
          {isAsking && (
            <button type="submit" className="primary" disabled={save.isPending}>
              {save.isPending ? 'Saving…' : 'Save'}
            </button>
          )}
        </div>
      </form>
    </dialog>
  );
}
