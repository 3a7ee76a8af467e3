import { grouped } from '@cadastre/core/text';
import type { QueryKind } from '@cadastre/registry/api';
import { type ReactNode, useState, useSyncExternalStore } from 'react';
import { Failure } from '../components/states.tsx';
import { downloads, type Format } from './download.ts';
import { SaveDialog } from './save.tsx';
import type { Saved } from './saving.ts';
import type { Asked } from './summary.ts';

interface ActionsProps {
  /** The query in the editor, whether or not it has run. */
  readonly asked: Asked;
  readonly metadata: boolean;
  /** What it gives, if that is known. */
  readonly kind?: QueryKind;
  /** Called before any action, so that the page can show the result that is acted on. */
  readonly onUse: () => void;
}

export function Actions({ asked, metadata, kind = 'files', onUse }: ActionsProps): ReactNode {
  const [saved, setSaved] = useState<Saved>();
  const { received, stop, error } = useSyncExternalStore(downloads.subscribe, downloads.state);
  const button = (label: string, action: () => void, isOffered = true): ReactNode => (
    <button
      type="button"
      disabled={!isOffered || !asked.query.trim()}
      onClick={() => {
        onUse();
        action();
      }}
    >
      {label}
    </button>
  );
  const download = (format: Format) => () => downloads.start({ ...asked, metadata }, format);
  return (
    <div className="row query-actions">
      {button('Save query', () => setSaved('named query'), kind === 'files')}
      {button('Save as dataset', () => setSaved('dataset'), kind === 'files')}
      {button('Download CSV', download('csv'), !stop)}
      {button('Download JSON Lines', download('jsonl'), !stop)}
      {stop && (
        <button type="button" onClick={stop}>
          Stop downloading ({grouped(received)})
        </button>
      )}
      {error !== undefined && <Failure error={error} />}
      {saved && <SaveDialog as={saved} asked={asked} onClose={() => setSaved(undefined)} />}
    </div>
  );
}
