import { EditorView } from '@codemirror/view';

/** The app's style sheets do not reach the editor's shadow root, but their variables do. */
export const theme = EditorView.theme({
  '&': { border: '1px solid var(--edge)', borderRadius: '7px' },
  '&.cm-focused': { outline: '2px solid var(--accent)', outlineOffset: '-1px' },
  '.cm-scroller': { maxHeight: '50vh', fontFamily: 'var(--mono)', lineHeight: '1.6' },
  '.cm-content': { minHeight: '6rem', padding: '0.6rem 0.4rem', caretColor: 'var(--text)' },
  '.cm-placeholder': { color: 'var(--muted)' },
  '.cm-lintRange-error': {
    background: 'var(--bad-soft)',
    textDecoration: 'underline wavy var(--bad)',
    textUnderlineOffset: '3px',
  },
  '.cm-tooltip': {
    overflow: 'hidden',
    border: '1px solid var(--edge)',
    borderRadius: '7px',
    background: 'var(--surface)',
  },
  '.cm-tooltip.cm-tooltip-autocomplete > ul > li': { padding: '0.25rem 0.7rem', fontFamily: 'var(--mono)' },
  '.cm-tooltip-autocomplete ul li[aria-selected]': { background: 'var(--accent-soft)', color: 'var(--text)' },
  '.cm-completionDetail': { color: 'var(--muted)', fontStyle: 'normal' },
  '.mql-keyword': { color: 'var(--accent)', fontWeight: '600' },
  '.mql-string, .mql-number': { color: 'var(--warn)' },
  '.mql-namespace': { color: 'light-dark(#4352b3, #a6b1f5)' },
  '.mql-comment': { color: 'var(--muted)' },
});
