import { syntaxProblem } from '@cadastre/mql/parse';
import type { QueryPage as Answer } from '@cadastre/registry/api';
import { useQuery, useQueryClient } from '@tanstack/react-query';
import { type ReactNode, useEffect, useMemo, useState } from 'react';
import { refine, Toggle } from '../components/controls.tsx';
import { Page } from '../components/page.tsx';
import { Empty, Loaded } from '../components/states.tsx';
import { post, RequestError } from '../data/http.ts';
import { PAGE_SIZE } from '../data/source.ts';
import { href, useParam } from '../router.ts';
import { Editor, type Problem } from './editor.tsx';
import { Results } from './results.tsx';

/** A query is unfinished while it is typed, so it is validated only after a pause. */
const PAUSE_MS = 500;
const EXAMPLES = ['datasets matching *:*', 'files where size > 1000 order by size desc limit 100'];

export function QueryPage(): ReactNode {
  const [ran, cursor, client] = [useParam('q') ?? '', useParam('cursor'), useQueryClient()];
  const [includeRetired, metadata] = [useParam('retired') === 'true', useParam('metadata') === 'true'];
  const [draft, setDraft] = useState({ from: ran, text: ran });
  if (draft.from !== ran) setDraft({ from: ran, text: ran });
  const { text } = draft;
  const [rested, setRested] = useState(text);
  useEffect(() => {
    const timer = setTimeout(() => setRested(text), PAUSE_MS);
    return () => clearTimeout(timer);
  }, [text]);

  const asked = { query: ran, includeRetired };
  const body = { ...asked, metadata, cursor, limit: PAGE_SIZE };
  const answer = useQuery({
    queryKey: ['query', body],
    queryFn: ({ signal }) => post<Answer>('query', body, signal),
    enabled: ran !== '',
  });
  const { error } = answer;
  const problem = useMemo((): Problem | undefined => {
    if (text === ran && error instanceof RequestError && error.span)
      return { message: error.problem ?? error.message, span: error.span };
    return text === rested && text.trim() ? syntaxProblem(text) : undefined;
  }, [text, ran, rested, error]);

  const run = (q: string): void => {
    if (!q.trim()) return;
    if (q !== ran || cursor) refine({ q });
    else void client.resetQueries({ predicate: ({ queryKey }) => String(queryKey[0]).startsWith('query') });
  };
  const isMarked = text === ran && error instanceof RequestError && error.span !== undefined;
  return (
    <Page title="Query" lead="Ask the registry for files, datasets or named queries, in MQL.">
      <div className="card padded stack tight">
        <Editor
          text={text}
          problem={problem}
          onChange={(text) => setDraft(({ from }) => ({ from, text }))}
          onRun={run}
        />
        <p className="problem" role="status">
          {problem?.message}
        </p>
        <div className="row">
          <button type="button" className="primary" disabled={!text.trim()} onClick={() => run(text)}>
            Run
          </button>
          <Toggle label="Show metadata" checked={metadata} onChange={(on) => refine({ metadata: on || null })} />
          <Toggle
            label="Include retired files"
            checked={includeRetired}
            onChange={(on) => refine({ retired: on || null })}
          />
          <span className="muted hint">
            <kbd>Ctrl</kbd> <kbd>Enter</kbd> runs, <kbd>Ctrl</kbd> <kbd>Space</kbd> completes
          </span>
        </div>
      </div>
      {ran === '' ? (
        <Empty title="Write a query, or start from one of these.">
          {EXAMPLES.map((q) => (
            <p key={q}>
              <a href={href('query', { q })}>
                <code>{q}</code>
              </a>
            </p>
          ))}
        </Empty>
      ) : (
        !isMarked && (
          <Loaded query={answer} what="Running">
            {(page) => <Results {...{ asked, metadata, page }} />}
          </Loaded>
        )
      )}
    </Page>
  );
}
