import { type FormEvent, type ReactNode, useId, useRef, useState } from 'react';
import { Choice } from '../components/controls.tsx';
import { Page } from '../components/page.tsx';
import { Empty, Loaded, Loading } from '../components/states.tsx';
import { useCatalog } from '../data/catalog.ts';
import { go, href, usePlace } from '../router.ts';
import { FindResult } from './find-result.tsx';

interface Condition {
  readonly column: string;
  readonly op: string;
  readonly value: string;
}

interface Question {
  readonly where: readonly string[];
  readonly column: readonly string[];
  readonly subject?: string;
}

const BLANK: Condition = { column: '', op: '=', value: '' };
const OPS = [
  ['=', 'is'],
  ['>=', 'at least'],
  ['<=', 'at most'],
] as const;

function conditionOf(text: string): Condition {
  const [, column = text, op = '=', value = ''] = /^(.*?)(>=|<=|=)(.*)$/s.exec(text) ?? [];
  return { column, op, value };
}

function Suggestions({ id, values }: { readonly id: string; readonly values: readonly string[] }): ReactNode {
  return (
    <datalist id={id}>
      {values.map((value) => (
        <option key={value} value={value} />
      ))}
    </datalist>
  );
}

interface RowProps {
  readonly condition: Condition;
  readonly number: number;
  readonly columns: readonly string[];
  /** Without a condition, the row is to be removed. */
  readonly onChange: (condition?: Condition) => void;
}

function ConditionRow({ condition, number, columns, onChange }: RowProps): ReactNode {
  const { column, op, value } = condition;
  const id = useId();
  const holders =
    useCatalog('assets', { q: column, limit: 30 }, { enabled: columns.includes(column) }).data?.items ?? [];
  const values = holders.flatMap(
    ({ coverage }) => coverage.find(({ dimension }) => dimension === column)?.values ?? [],
  );
  const typed = values.map((one) =>
    one === null ? 'null' : one.replace(/^null$|^""$|^\s|\s$|[\\,]|\.(?=\.)/g, '\\$&'),
  );
  return (
    <div className="condition">
      <input
        aria-label={`Column ${number}`}
        placeholder="column"
        list="find-columns"
        required={value !== ''}
        value={column}
        onChange={({ target }) => onChange({ ...condition, column: target.value })}
      />
      <Choice
        bare
        label={`Comparison ${number}`}
        value={op}
        options={OPS}
        onChange={(op) => onChange({ ...condition, op })}
      />
      <input
        aria-label={`Value ${number}`}
        placeholder={op === '=' ? 'value, or a,b or a..b' : 'value'}
        list={id}
        required={column !== ''}
        value={value}
        onChange={({ target }) => onChange({ ...condition, value: target.value })}
      />
      <Suggestions id={id} values={[...new Set(typed)].sort()} />
      <button type="button" className="quiet" aria-label={`Remove condition ${number}`} onClick={() => onChange()}>
        Remove
      </button>
    </div>
  );
}

/** What the form holds. */
interface Draft {
  readonly conditions: readonly Condition[];
  readonly needed: string;
  readonly subject: string;
}

function draftOf({ where, column, subject = '' }: Question): Draft {
  return { conditions: where.length ? where.map(conditionOf) : [BLANK], needed: column.join(', '), subject };
}

function questionOf({ conditions, needed, subject }: Draft): Question {
  return {
    where: conditions.filter(({ column }) => column).map(({ column, op, value }) => column + op + value),
    column: [...new Set(needed.split(',').map((name) => name.trim()))],
    subject,
  };
}

const hrefOf = (question: Question): string => href('find', { ...question });

function Form({ asked, onRepeat }: { readonly asked: Question; readonly onRepeat: () => void }): ReactNode {
  const { columns = [], subjects = [] } = useCatalog('overview', {}).data ?? {};
  const [draft, setDraft] = useState(() => draftOf(asked));
  const [present, typed] = [hrefOf(asked), hrefOf(questionOf(draft))];
  // The form follows a link or the Back button. Its own question leaves it as it is, so that the focus stays.
  const [followed, setFollowed] = useState(present);
  if (followed !== present) {
    setFollowed(present);
    if (typed !== present) setDraft(draftOf(asked));
  }
  const { conditions, needed, subject } = draft;
  const edit = (change: Partial<Draft>): void => setDraft({ ...draft, ...change });
  const add = useRef<HTMLButtonElement>(null);
  const remove = (place: number): void => {
    edit({ conditions: conditions.toSpliced(place, 1) });
    add.current?.focus();
  };
  const submit = (event: FormEvent): void => {
    event.preventDefault();
    if (typed === present) onRepeat();
    else go(typed);
  };
  return (
    <form className="card padded stack" onSubmit={submit}>
      <Suggestions id="find-columns" values={columns} />
      <fieldset className="stack tight">
        <legend>Rows where</legend>
        {[...conditions.entries()].map(([i, condition]) => (
          <ConditionRow
            key={i}
            {...{ condition, columns }}
            number={i + 1}
            onChange={(made) => (made ? edit({ conditions: conditions.with(i, made) }) : remove(i))}
          />
        ))}
        <div>
          <button type="button" ref={add} onClick={() => edit({ conditions: [...conditions, BLANK] })}>
            Add a condition
          </button>
        </div>
      </fieldset>
      <div className="row bottom">
        <label className="field grow">
          Columns needed
          <input
            placeholder="all of them, or a, b"
            list="find-columns"
            value={needed}
            onChange={({ target }) => edit({ needed: target.value })}
          />
        </label>
        {(subjects.length > 0 || subject) && (
          <Choice
            label="Subject"
            value={subject}
            options={[['', 'any'], ...new Set([...subjects, asked.subject ?? []].flat())]}
            onChange={(subject) => edit({ subject })}
          />
        )}
        <button type="submit" className="primary">
          Find
        </button>
      </div>
    </form>
  );
}

export function FindPage(): ReactNode {
  const { params } = usePlace();
  const asked = {
    where: params.getAll('where'),
    column: params.getAll('column'),
    subject: params.get('subject') ?? undefined,
  };
  const isAsked = asked.where.length + asked.column.length > 0 || asked.subject !== undefined;
  const found = useCatalog('find', { ...asked, all: true }, { enabled: isAsked });
  return (
    <Page title="Find" lead="Which assets hold every row of a question, and what each would cost to read.">
      <Form asked={asked} onRepeat={() => isAsked && found.refetch()} />
      {!isAsked ? (
        <Empty title="Ask a question.">Choose a column and a value, or name the columns that you need.</Empty>
      ) : found.isFetching ? (
        // An earlier answer to the same question is not shown meanwhile, since it says that it is verified.
        <Loading what="Looking" />
      ) : (
        <Loaded query={found}>{(result) => <FindResult {...result} />}</Loaded>
      )}
    </Page>
  );
}
