import { type ReactNode, useEffect, useRef, useState } from 'react';
import { changed, go, type Params, useParam } from '../router.ts';

const TYPING_PAUSE_MS = 120;

/** Changes what a list shows, and starts it again from its first page. */
export function refine(params: Params, replace = false): void {
  go(changed({ ...params, cursor: null, from: null }), { replace });
}

/** A search box whose text is a parameter of the URL. */
export function SearchBox({ label, name = 'q' }: { readonly label: string; readonly name?: string }): ReactNode {
  const given = useParam(name) ?? '';
  const [text, setText] = useState(given);
  const sent = useRef(given);
  useEffect(() => {
    if (given !== sent.current) setText(given);
    sent.current = given;
  }, [given]);
  useEffect(() => {
    if (text === sent.current) return;
    const timer = setTimeout(() => {
      sent.current = text;
      refine({ [name]: text }, true);
    }, TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [text, name]);
  return (
    <input
      type="search"
      className="search"
      aria-label={label}
      placeholder={label}
      maxLength={200}
      value={text}
      onChange={({ target }) => setText(target.value)}
    />
  );
}

interface ChoiceProps {
  readonly label: string;
  readonly value: string;
  readonly options: readonly (string | readonly [value: string, text: string])[];
  readonly onChange: (value: string) => void;
  /** Where a table's heading already says what it is. */
  readonly bare?: boolean;
}

export function Choice({ label, value, options, onChange, bare }: ChoiceProps): ReactNode {
  return (
    <label className="choice">
      {!bare && <span>{label}</span>}
      <select aria-label={label} value={value} onChange={({ target }) => onChange(target.value)}>
        {options
          .map((option) => (typeof option === 'string' ? [option, option] : option))
          .map(([own, text]) => (
            <option key={own} value={own}>
              {text}
            </option>
          ))}
      </select>
    </label>
  );
}

interface ToggleProps {
  readonly label: string;
  readonly checked: boolean;
  readonly onChange: (checked: boolean) => void;
}

export function Toggle({ label, checked, onChange }: ToggleProps): ReactNode {
  return (
    <label className="choice">
      <input type="checkbox" checked={checked} onChange={({ target }) => onChange(target.checked)} />
      {label}
    </label>
  );
}

export function Snippet({ label, text }: { readonly label: string; readonly text: string }): ReactNode {
  const [copied, setCopied] = useState<string>();
  const copy = (): Promise<void> => navigator.clipboard.writeText(text).then(() => setCopied(text));
  return (
    <div className="snippet">
      <span className="muted">{label}</span>
      <pre>{text}</pre>
      {/* Browsers keep the clipboard from pages that came over plain HTTP. */}
      {isSecureContext && (
        <button type="button" className="quiet" aria-label={`Copy: ${label}`} onClick={copy}>
          {copied === text ? 'Copied' : 'Copy'}
        </button>
      )}
    </div>
  );
}
