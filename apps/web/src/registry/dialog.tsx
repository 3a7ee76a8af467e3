import { type ComponentProps, type FormEvent, type ReactNode, useEffect, useId, useRef } from 'react';

interface DialogProps {
  readonly title: string;
  /** The main button's text. Without it, the dialog can only be closed. */
  readonly action?: string;
  readonly isDestructive?: boolean;
  /** While a request is under way the dialog stays open, so that its outcome is seen. */
  readonly isPending: boolean;
  readonly onSubmit: (form: FormData) => void;
  readonly onChange?: () => void;
  /** If a request that is under way can be cancelled. */
  readonly onCancel?: () => void;
  readonly onClose: () => void;
  readonly children: ReactNode;
}

export function Dialog(props: DialogProps): ReactNode {
  const { title, action, isDestructive, isPending, onSubmit, onChange, onCancel, onClose, children } = props;
  const [dialog, id] = [useRef<HTMLDialogElement>(null), useId()];
  useEffect(() => {
    dialog.current?.showModal();
    dialog.current?.querySelector('input')?.focus();
  }, []);
  const submit = (event: FormEvent<HTMLFormElement>): void => {
    event.preventDefault();
    onSubmit(new FormData(event.currentTarget));
  };
  // A page cannot always keep Escape from closing a dialog.
  const reopen = (): void => {
    dialog.current?.showModal();
    onCancel?.();
  };
  return (
    <dialog ref={dialog} aria-labelledby={id} onClose={isPending ? reopen : onClose}>
      <form className="stack" onSubmit={submit} onChange={onChange}>
        <h2 id={id}>{title}</h2>
        {children}
        <div className="row end">
          <button
            type="button"
            disabled={isPending && !onCancel}
            onClick={isPending ? onCancel : () => dialog.current?.close()}
          >
            {action ? 'Cancel' : 'Close'}
          </button>
          {action && (
            <button type="submit" className={isDestructive ? 'danger' : 'primary'} disabled={isPending}>
              {action}
            </button>
          )}
        </div>
      </form>
    </dialog>
  );
}

export function Field({ label, ...input }: { readonly label: string } & ComponentProps<'input'>): ReactNode {
  return (
    <label className="field">
      {label}
      <input autoComplete="off" {...input} />
    </label>
  );
}

export const textIn = (form: FormData, name: string): string => String(form.get(name) ?? '').trim();
