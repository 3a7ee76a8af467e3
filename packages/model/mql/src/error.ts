import { InputError } from '@cadastre/core/errors';

/** A stretch of a query's text, in UTF-16 units from its start. */
export interface Span {
  readonly start: number;
  readonly end: number;
}

const CONTEXT = 60;

/** A query that cannot be read (`syntax`), makes no sense (`meaning`), or failed in a filter (`filter`). */
export class MqlError extends InputError {
  constructor(
    readonly stage: 'syntax' | 'meaning' | 'filter',
    /** What is wrong and the fix, without the place. */
    readonly problem: string,
    readonly span?: Span,
    text?: string,
  ) {
    super(span && text !== undefined ? pointedAt(text, span, problem) : problem);
  }
}

function pointedAt(text: string, { start, end }: Span, problem: string): string {
  const before = text.slice(0, start).split('\n');
  const left = before.at(-1) ?? '';
  const right = text.slice(start, start + CONTEXT).split(/\r?\n/)[0] ?? '';
  const lead = left.length > CONTEXT ? `…${left.slice(-CONTEXT)}` : left;
  const marks = '^'.repeat(Math.max(1, Math.min(end - start, right.length)));
  const shown = `${lead}${right}`.replaceAll('\t', ' ');
  return `Line ${before.length}, column ${left.length + 1}: ${problem}\n  ${shown}\n  ${' '.repeat(lead.length)}${marks}`;
}
