import { syntaxProblem } from '@cadastre/mql/parse';
import type { QueryPage as Answer } from '@cadastre/registry/api';
import { useQuery } from '@tanstack/react-query';
import { type ReactNode, useEffect, useMemo, useState } from 'react';
import { refine, Toggle } from '../components/controls.tsx';
import { Page } from '../components/page.tsx';
import { Empty, Loaded, Notice } from '../components/states.tsx';
import { post, RequestError } from '../data/http.ts';
import { PAGE_SIZE } from '../data/source.ts';
import { changed, go, href, useParam } from '../router.ts';
import { Actions } from './actions.tsx';
import { useDraft } from './draft.ts';
import { Editor, type Problem } from './editor.tsx';
import { Results } from './results.tsx';
import { useSummary } from './summary.ts';

/** A query is unfinished while it is typed, so it is validated only after a pause. */
const PAUSE_MS = 500;
const EXAMPLES = ['datasets matching *:*', 'files where size > 1000 order by size desc limit 100'];

const newSeed = (): number => Math.floor(Math.random() * 2 ** 32);

export function QueryPage(): ReactNode {
  const [ran, cursor, linkedSeed] = [useParam('q') ?? '', useParam('cursor'), useParam('seed')];
  const [includeRetired, metadata] = [useParam('retired') === 'true', useParam('metadata') === 'true'];
  const [text, keep] = useDraft(ran);
  const [rested, setRested] = useState(text);
  useEffect(() => {
    const timer = setTimeout(() => setRested(text), PAUSE_MS);
    return () => clearTimeout(timer);
  }, [text]);

  const [ownSeed, setOwnSeed] = useState(newSeed);
  const asked = { query: ran, includeRetired, seed: linkedSeed ? Number(linkedSeed) : ownSeed };
  const body = { ...asked, metadata, cursor, limit: PAGE_SIZE };
  const answer = useQuery({
    queryKey: ['query', body],
    queryFn: ({ signal }) => post<Answer>('query', body, signal),
    enabled: ran !== '',
  });
  // The count comes after the first page, which does not wait for it.
  const summary = useSummary(asked, answer.isSuccess);
  const { error, data: { seed, kind } = {} } = answer;
  useEffect(() => {
    // A random result is the same after a reload, and for whoever is sent the link.
    if (seed !== undefined && !linkedSeed) go(changed({ seed }), { replace: true });
  }, [seed, linkedSeed]);

  const problem = useMemo((): Problem | undefined => {
    if (text === ran && error instanceof RequestError && error.span)
      return { message: error.problem ?? error.message, span: error.span };
    return text === rested && text.trim() ? syntaxProblem(text) : undefined;
  }, [text, ran, rested, error]);

  const show = (q: string, more = {}): void => {
    refine({ q, ...more });
    keep({ from: q, text: q });
  };
  const run = (q: string): void => {
    if (!q.trim()) return;
    show(q, { seed: null });
    setOwnSeed(newSeed());
  };
  const isMarked = text === ran && error instanceof RequestError && error.span !== undefined;
  return (
    <Page title="Query" lead="Ask the registry for files, datasets or named queries, in MQL.">
      <div className="card padded stack tight">
        <Editor text={text} problem={problem} onChange={(text) => keep({ from: ran, text })} onRun={run} />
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
            <kbd>Ctrl</kbd> <kbd>Enter</kbd> runs, <kbd>Ctrl</kbd> <kbd>Space</kbd> suggests, <kbd>Tab</kbd> accepts
          </span>
        </div>
        <Actions
          asked={{ ...asked, query: text }}
          metadata={metadata}
          kind={text === ran ? kind : undefined}
          onUse={() => text !== ran && show(text)}
        />
      </div>
      {text !== ran && answer.isSuccess && (
        <Notice>The result below is of the query before your edit. Run it to see the new one.</Notice>
      )}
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
            {(page) => <Results {...{ includeRetired, metadata, page, summary }} />}
          </Loaded>
        )
      )}
    </Page>
  );
}
