import type { Span } from '@cadastre/mql/error';
import { acceptCompletion, autocompletion, completionKeymap } from '@codemirror/autocomplete';
import { defaultKeymap, history, historyKeymap } from '@codemirror/commands';
import { bracketMatching } from '@codemirror/language';
import { type Diagnostic, setDiagnostics } from '@codemirror/lint';
import { Prec } from '@codemirror/state';
import { EditorView, keymap, placeholder } from '@codemirror/view';
import { type ReactNode, useEffect, useRef } from 'react';
import { complete, highlighting } from './language.ts';
import { theme } from './theme.ts';

export interface Problem {
  readonly message: string;
  readonly span: Span;
}

interface EditorProps {
  readonly text: string;
  readonly problem?: Problem;
  readonly onChange: (text: string) => void;
  readonly onRun: (text: string) => void;
}

function diagnosticOf({ message, span }: Problem, length: number): Diagnostic {
  // A problem at the very end is marked on the last character, where it can be seen.
  const from = Math.max(0, Math.min(span.start, length - 1));
  return { from, to: Math.min(length, Math.max(span.end, from + 1)), severity: 'error', message };
}

/** Enter always makes a new line, so Tab takes its place. With no completion to accept, Tab leaves the editor. */
const COMPLETION_KEYS = [
  ...completionKeymap.filter(({ key }) => key !== 'Enter'),
  { key: 'Tab', run: acceptCompletion },
];

/** Chromium gives what is typed over coloured text an inline style, which the content security policy refuses. */
const typingOverSelection = EditorView.domEventHandlers({
  beforeinput({ inputType, data }, view) {
    if (inputType !== 'insertText' || !data || view.state.selection.main.empty) return false;
    view.dispatch(view.state.replaceSelection(data), { userEvent: 'input.type', scrollIntoView: true });
    return true;
  },
  compositionstart(_, view) {
    if (!view.state.selection.main.empty) view.dispatch(view.state.replaceSelection(''), { userEvent: 'delete' });
  },
});

export function Editor(props: EditorProps): ReactNode {
  const { text, problem } = props;
  const [holder, view, latest] = [useRef<HTMLDivElement>(null), useRef<EditorView>(null), useRef(props)];
  const typed = useRef(new Set<string>());
  useEffect(() => {
    latest.current = props;
  });
  useEffect(() => {
    const run = ({ state }: EditorView): boolean => {
      latest.current.onRun(state.doc.toString());
      return true;
    };
    // In a shadow root CodeMirror needs no style element, for which the policy would need an exception.
    const root = holder.current?.shadowRoot ?? holder.current?.attachShadow({ mode: 'open' });
    const editor = new EditorView({
      root,
      parent: root,
      doc: latest.current.text,
      extensions: [
        theme,
        typingOverSelection,
        EditorView.contentAttributes.of({ 'aria-label': 'MQL query' }),
        EditorView.lineWrapping,
        Prec.highest(keymap.of([{ key: 'Mod-Enter', run }, ...COMPLETION_KEYS])),
        keymap.of([...defaultKeymap, ...historyKeymap]),
        history(),
        bracketMatching(),
        placeholder('files from namespace:dataset where size > 0'),
        highlighting,
        autocompletion({ override: [complete], icons: false, defaultKeymap: false }),
        EditorView.updateListener.of(({ docChanged, state }) => {
          if (!docChanged) return;
          typed.current.add(state.doc.toString());
          latest.current.onChange(state.doc.toString());
        }),
      ],
    });
    view.current = editor;
    return () => editor.destroy();
  }, []);
  useEffect(() => {
    const editor = view.current;
    if (!editor) return;
    const { doc } = editor.state;
    if (doc.toString() === text) typed.current.clear();
    // React may be a keystroke behind the editor, and what was typed since must not be undone.
    else if (typed.current.has(text)) return;
    else editor.dispatch({ changes: { from: 0, to: doc.length, insert: text } });
    editor.dispatch(setDiagnostics(editor.state, problem ? [diagnosticOf(problem, editor.state.doc.length)] : []));
  }, [text, problem]);
  return <div ref={holder} />;
}
