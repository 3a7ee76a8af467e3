import { distinct } from '@cadastre/core/collections';
import { nearest } from '@cadastre/core/suggest';
import { clipped, grouped } from '@cadastre/core/text';
import { MqlError, type Span } from './error.ts';
import { type ParseFailure, parse } from './grammar.generated.js';
import { QUERY_LIMITS } from './limits.ts';
import type { Query } from './syntax.ts';

export const TOO_MANY_TERMS = `A query may have ${grouped(QUERY_LIMITS.terms)} tests and subqueries. Use "in (…)" for many values.`;
export const TOO_DEEP = `A query may nest ${QUERY_LIMITS.nesting} deep. Flatten it, or save a part as a dataset.`;

const SIGNS = /"(?:[^"\\]+|\\.)*"?|'(?:[^'\\]+|\\.)*'?|[“”][^“”]*.?|[‘’][^‘’]*.?|`[^`]*`?|#.*|[()[\]{}]/g;

/** Refuses what would overflow the parser's stack, or that no store can hold. */
function checkSize(text: string): void {
  if (text.length > QUERY_LIMITS.characters) {
    throw new MqlError('syntax', `A query may have ${grouped(QUERY_LIMITS.characters)} characters. Split it.`);
  }
  const fail = (problem: string, start: number): never => {
    throw new MqlError('syntax', problem, { start, end: start + 1 }, text);
  };
  const odd = text.search(/[\0\p{Cs}]/u);
  if (odd >= 0) fail('This is not a character of text. Remove it.', odd);
  let depth = 0;
  for (const { 0: sign, index } of text.matchAll(SIGNS)) {
    if ('([{'.includes(sign) && ++depth > QUERY_LIMITS.nesting) fail(TOO_DEEP, index);
    if (')]}'.includes(sign)) depth--;
  }
}

function explained({ expected, location, message }: ParseFailure, text: string): MqlError {
  const start = location.start.offset;
  if (!expected) return new MqlError('syntax', message, { start, end: location.end.offset }, text);
  const choices = distinct(
    expected.flatMap(({ type, text: sign, description }) => {
      if (type === 'end') return 'the end of the query';
      return type === 'literal' ? `"${sign}"` : description && description !== 'space' ? description : [];
    }),
  ).sort((a, b) => Number(/^"\W/.test(a)) - Number(/^"\W/.test(b)));
  const found = /^([\w.]+|.)/su.exec(text.slice(start, start + 100))?.[0];
  const keywords = choices.flatMap((choice) => /^"([a-z ]+)"$/.exec(choice)?.[1] ?? []);
  const meant = found && nearest(found, keywords);
  const list = choices.length > 1 ? `${choices.slice(0, -1).join(', ')} or ${choices.at(-1)}` : choices[0];
  const problem =
    `Expected ${list ?? 'something else'}, but ${found ? `found ${JSON.stringify(clipped(found, 40))}` : 'the query ends'}.` +
    (meant ? ` Did you mean "${meant}"?` : '');
  return new MqlError('syntax', problem, { start, end: start + (found?.length ?? 0) }, text);
}

/** Throws an `MqlError` that points at the place. */
export function parseQuery(text: string): Query {
  checkSize(text);
  const options = { mostTerms: QUERY_LIMITS.terms, tooManyTerms: TOO_MANY_TERMS };
  try {
    return parse(text, { ...options, isGlued: false });
  } catch (error) {
    // A long run of `with` nests without a bracket.
    if (error instanceof RangeError) throw new MqlError('syntax', TOO_DEEP);
    if (!(error instanceof SyntaxError)) throw error;
    try {
      return parse(text, { ...options, isGlued: true });
    } catch {
      throw explained(error as unknown as ParseFailure, text);
    }
  }
}

/** What an editor should mark. */
export function syntaxProblem(text: string): { message: string; span: Span } | undefined {
  try {
    parseQuery(text);
    return undefined;
  } catch (error) {
    if (!(error instanceof MqlError)) throw error;
    return { message: error.problem, span: error.span ?? { start: 0, end: 0 } };
  }
}
