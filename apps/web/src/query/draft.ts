import { useState } from 'react';
import { stored } from '../data/storage.ts';

/** The editor's text, and the query that had run when it was typed. */
interface Draft {
  readonly from: string;
  readonly text: string;
}

const KEY = 'cadastre-query';

function draftFor(ran: string): Draft {
  const kept: Draft | undefined = JSON.parse(stored(() => sessionStorage.getItem(KEY)) ?? 'null') ?? undefined;
  return { from: ran, text: kept && (ran === '' || kept.from === ran) ? kept.text : ran };
}

/** What was typed is kept for as long as the tab is open, so that it outlives other pages and a single sign-on. */
export function useDraft(ran: string): [text: string, keep: (draft: Draft) => void] {
  const [draft, setDraft] = useState(() => draftFor(ran));
  if (draft.from !== ran) setDraft(draftFor(ran));
  const keep = (next: Draft): void => {
    setDraft(next);
    stored(() => void sessionStorage.setItem(KEY, JSON.stringify(next)));
  };
  return [draft.text, keep];
}
