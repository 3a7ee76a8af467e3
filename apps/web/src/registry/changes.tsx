import type { Namespace } from '@cadastre/registry/model';
import { useMutation, useQueryClient } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { Failure } from '../components/states.tsx';
import { post, remove } from '../data/http.ts';
import { useMayWrite } from '../data/registry.ts';
import { useSession } from '../data/session.ts';
import { SaveDialog } from '../query/save.tsx';
import { go, href } from '../router.ts';
import { Dialog, Field, textIn } from './dialog.tsx';

// The buttons with which owners create and delete.

interface DeleteProps {
  readonly kind: 'named query' | 'dataset' | 'namespace';
  readonly name: string;
  readonly namespace: string;
}

const DELETION = {
  'named query': { path: 'named-query', key: 'did', list: 'named-queries', effect: 'Queries that use it will fail.' },
  dataset: { path: 'dataset', key: 'did', list: 'datasets', effect: 'Its files and subsets stay in the registry.' },
  namespace: { path: 'namespace', key: 'name', list: 'namespaces', effect: 'It has to be empty.' },
};

export function DeleteButton({ kind, name, namespace }: DeleteProps): ReactNode {
  const [[isOpen, setOpen], mayWrite, client] = [useState(false), useMayWrite(namespace), useQueryClient()];
  const { path, key, list, effect } = DELETION[kind];
  const deleting = useMutation({
    mutationFn: () => remove(path, { [key]: name }),
    onSuccess() {
      client.removeQueries({ predicate: ({ queryKey }) => [path, list].includes(String(queryKey[0])) });
      go(href(list), { replace: true });
    },
  });
  const close = (): void => {
    setOpen(false);
    deleting.reset();
  };
  return (
    <>
      {mayWrite && (
        <button type="button" className="danger" onClick={() => setOpen(true)}>
          Delete
        </button>
      )}
      {isOpen && (
        <Dialog
          title={`Delete the ${kind} ${name}?`}
          action="Delete"
          isDestructive
          isPending={deleting.isPending}
          onSubmit={() => deleting.mutate()}
          onClose={close}
        >
          <p>{effect} This cannot be undone.</p>
          {deleting.isError && <Failure error={deleting.error} />}
        </Dialog>
      )}
    </>
  );
}

export function NewDatasetButton({ namespace }: { readonly namespace?: string }): ReactNode {
  const [[isOpen, setOpen], client] = [useState(false), useQueryClient()];
  const close = (): void => {
    setOpen(false);
    void client.invalidateQueries();
  };
  return (
    <>
      <button type="button" onClick={() => setOpen(true)}>
        New dataset
      </button>
      {isOpen && <SaveDialog as="dataset" namespace={namespace} onClose={close} />}
    </>
  );
}

function NamespaceDialog({ onClose }: { readonly onClose: () => void }): ReactNode {
  const user = useSession().data?.user;
  const creating = useMutation({
    mutationFn: (form: FormData) =>
      post<Namespace>('namespaces', {
        name: textIn(form, 'name'),
        description: textIn(form, 'description') || undefined,
        owner_role: textIn(form, 'role') || undefined,
      }),
    onSuccess: ({ name }) => go(href('namespace', { name })),
  });
  return (
    <Dialog
      title="New namespace"
      action="Create"
      isPending={creating.isPending}
      onSubmit={creating.mutate}
      onClose={onClose}
    >
      <Field label="Name" name="name" required />
      <Field label="Description" name="description" />
      <label className="field">
        Owner
        <select name="role">
          <option value="">{user?.name}</option>
          {user?.roles.map((role) => (
            <option key={role} value={role}>
              role {role}
            </option>
          ))}
        </select>
      </label>
      {creating.isError && <Failure error={creating.error} />}
    </Dialog>
  );
}

export function NewNamespaceButton(): ReactNode {
  const [[isOpen, setOpen], user] = [useState(false), useSession().data?.user];
  return (
    <>
      {user && (
        <button type="button" onClick={() => setOpen(true)}>
          New namespace
        </button>
      )}
      {isOpen && <NamespaceDialog onClose={() => setOpen(false)} />}
    </>
  );
}
