import { ATTRIBUTES, keyText } from '@cadastre/mql/attributes';
import type { Dataset, NamedQuery } from '@cadastre/registry/model';
import type { Page } from '@cadastre/registry/pages';
import type { Completion, CompletionContext, CompletionResult } from '@codemirror/autocomplete';
import { HighlightStyle, StreamLanguage, syntaxHighlighting, syntaxTree } from '@codemirror/language';
import { tags } from '@lezer/highlight';
import { get } from '../data/http.ts';
import { mqlName } from '../format.ts';

const KEYWORDS = (
  'all ancestors and any asc by children datasets date datetime desc descendants fid fids file files filter from having ' +
  'in is join len like limit matching not null or order ordered parents present queries query recursively regexp selected skip ' +
  'subsets union where with'
).split(' ');

const MOST_OFFERED = 500;

const language = StreamLanguage.define({
  token(stream) {
    if (stream.eatSpace()) return null;
    if (stream.match(/^#.*/)) return 'comment';
    if (stream.match(/^"([^"\\]|\\.)*"?|^'([^'\\]|\\.)*'?/)) return 'string';
    if (stream.match(/^`[^`]*`?/)) return 'propertyName';
    if (stream.match(/^\d+(\.\d+)?([eE][+-]?\d+)?(?![\w.])/)) return 'number';
    if (stream.match(/^[\w./*-]+:[\w./*%?-]*/)) return 'namespace';
    if (stream.match(/^[\w$][\w.]*/)) return KEYWORDS.includes(stream.current()) ? 'keyword' : 'propertyName';
    stream.next();
    return null;
  },
});

const colours = HighlightStyle.define(
  (['comment', 'string', 'number', 'keyword', 'namespace'] as const).map((name) => ({
    tag: tags[name],
    class: `mql-${name}`,
  })),
);

export const highlighting = [language, syntaxHighlighting(colours)];

/** Completion is a convenience, so a list that fails to load counts as empty. */
async function listed<T>(path: string, params: object): Promise<readonly T[]> {
  return (await get<Page<T>>(path, { ...params, limit: MOST_OFFERED }).catch(() => ({ items: [] }))).items;
}

async function names(path: string, typed: string): Promise<Completion[]> {
  const namespace = typed.includes(':') ? typed.split(':')[0] : undefined;
  const records = await listed<Dataset | NamedQuery>(path, { namespace });
  const isCut = namespace === undefined && records.length === MOST_OFFERED;
  const namespaces = isCut ? await listed<{ name: string }>('namespaces', {}) : [];
  return [
    ...records.map((record) => ({ label: mqlName(record.namespace, record.name) })),
    ...namespaces.map(({ name }) => ({ label: `${name}:`, detail: 'namespace' })),
  ];
}

async function keys(contains: string): Promise<Completion[]> {
  const stored = await listed<string>('keys', { contains });
  return [
    ...stored.map((label) => ({ label, apply: keyText(label), detail: 'key' })),
    ...Object.keys(ATTRIBUTES.files).map((label) => ({ label, detail: 'attribute' })),
  ];
}

/** Offers what the word before the cursor calls for. */
export async function complete(context: CompletionContext): Promise<CompletionResult | null> {
  const { state, pos, explicit } = context;
  if (/string|comment/.test(syntaxTree(state).resolveInner(pos, -1).name)) return null;
  const { from = pos, text = '' } = context.matchBefore(/[\w./:-]+/) ?? {};
  const before = state.sliceDoc(Math.max(0, from - 2000), from);
  // A key in backticks that are still open.
  if (before.endsWith('`')) return null;
  if (/\b(from|datasets|matching)\s+(\S+\s*,\s*)*$/.test(before))
    return { from, options: await names('datasets', text) };
  if (/\b(query|selected by)\s+$/.test(before)) return { from, options: await names('named-queries', text) };
  if (/\b(where|having|and|or|not|by|len)[\s(!]+$/.test(before)) return { from, options: await keys(text) };
  if ((!text && !explicit) || /[=<>~]\s*$/.test(before)) return null;
  return { from, options: KEYWORDS.map((label) => ({ label })), validFor: /^\w*$/ };
}
