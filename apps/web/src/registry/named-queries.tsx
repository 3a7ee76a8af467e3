import { jsonText } from '@cadastre/core/json';
import { scalarOf } from '@cadastre/mql/constants';
import type { NamedQuery } from '@cadastre/registry/model';
import type { FormEvent, ReactNode } from 'react';
import { Facts, Page, Section } from '../components/page.tsx';
import { Loaded } from '../components/states.tsx';
import { did, namedBy, useGet } from '../data/registry.ts';
import { mqlName } from '../format.ts';
import { go, href, useParam } from '../router.ts';
import { DeleteButton } from './changes.tsx';
import { Field, textIn } from './dialog.tsx';
import { createdText, List, MetadataTable, QUERY_COLUMNS } from './parts.tsx';

function RunForm({ query: { namespace, name, parameters } }: { readonly query: NamedQuery }): ReactNode {
  const names = Object.keys(parameters);
  const run = (event: FormEvent<HTMLFormElement>): void => {
    event.preventDefault();
    const form = new FormData(event.currentTarget);
    const given = names.filter((one) => textIn(form, one));
    const values = given.map((one) => `${one} = ${jsonText(scalarOf(textIn(form, one)))}`);
    go(href('query', { q: `query ${mqlName(namespace, name)}${values.length ? `(${values.join(', ')})` : ''}` }));
  };
  return (
    <form className="stack tight" onSubmit={run}>
      <div className="row bottom">
        {Object.entries(parameters).map(([one, usual]) => (
          <Field
            key={one}
            label={one}
            name={one}
            required={usual === null}
            placeholder={usual === null ? 'Required' : `${jsonText(usual)} by default`}
          />
        ))}
        <button type="submit" className="primary">
          Run
        </button>
      </div>
      {names.length > 0 && <small>7 is a number, and "7" is text.</small>}
    </form>
  );
}

function NamedQueryPage({ name }: { readonly name: string }): ReactNode {
  const [answer, { namespace }] = [useGet<NamedQuery>('named-query', { did: name }), namedBy(name)];
  return (
    <Page
      title={name}
      above={<a href={href('named-queries')}>Named queries</a>}
      lead={answer.data?.description}
      actions={answer.data && <DeleteButton kind="named query" name={name} namespace={namespace} />}
    >
      <Loaded query={answer}>
        {(query) => (
          <>
            <div className="card">
              <Facts
                facts={{
                  Namespace: <a href={href('namespace', { name: namespace })}>{namespace}</a>,
                  Created: createdText(query),
                }}
              />
            </div>
            <Section
              title="MQL"
              actions={<a href={href('query', { q: query.source, edit: did(query) })}>Open in the editor</a>}
            >
              <div className="inset stack">
                <pre className="mql">{query.source}</pre>
                <RunForm query={query} />
              </div>
            </Section>
            {Object.keys(query.metadata).length > 0 && <MetadataTable metadata={query.metadata} />}
          </>
        )}
      </Loaded>
    </Page>
  );
}

export function NamedQueriesPage(): ReactNode {
  const [namespace, chosen] = [useParam('namespace'), useParam('did')];
  if (chosen) return <NamedQueryPage name={chosen} />;
  return (
    <Page
      title={namespace ? `Named queries in ${namespace}` : 'Named queries'}
      lead="Saved MQL. Choose one to run it."
      actions={
        <a className="button" href={href('query')}>
          Write a query
        </a>
      }
    >
      <div className="card stacking">
        <List path="named-queries" params={{ namespace }} label="Named queries" columns={QUERY_COLUMNS}>
          <a href={href('query')}>Run a query</a>, and save it under a name.
        </List>
      </div>
    </Page>
  );
}
