import { InputError } from '@cadastre/core/errors';
import { LIMITS } from '../checks/values.ts';

/** A record's text may be longer than its metadata by its links and its layout. */
export const MOST_RECORD_CHARACTERS = 8 * LIMITS.metadataBytes;
export const RECORD_TOO_LONG = `A record may have ${MOST_RECORD_CHARACTERS / 1e6} MB. Check its quotes and brackets.`;

export interface Element {
  /** The key of the outermost object that it is under. */
  readonly section: string;
  readonly text: string;
  readonly line: number;
}

const OUTSIDE_TEXT = /[{}[\]"\n]/g;
const INSIDE_TEXT = /["\\]/g;

/**
 * The objects at one depth of a JSON document, each as its own text. Parsers that stream give values, and a value has
 * lost the digits of a large integer.
 */
export async function* elementsOf(
  chunks: AsyncIterable<string>,
  level: number,
  file: string,
): AsyncGenerator<Element[]> {
  const open: string[] = [];
  let [line, startLine, isInText, skip] = [1, 1, false, 0];
  let [held, between, section] = ['', '', ''];
  const fail = (problem: string, at = line): never => {
    throw new InputError(`${file}:${at}: ${problem}`);
  };
  for await (const chunk of chunks) {
    const found: Element[] = [];
    let from = 0;
    const settle = (to: number): void => {
      if (open.length > level) held += chunk.slice(from, to);
      else between += chunk.slice(from, to);
      from = to;
    };
    let at = skip;
    while (at < chunk.length) {
      const signs = isInText ? INSIDE_TEXT : OUTSIDE_TEXT;
      signs.lastIndex = at;
      if (!signs.test(chunk)) break;
      at = signs.lastIndex;
      const sign = chunk[at - 1] as string;
      if (sign === '\\') at++;
      else if (sign === '"') isInText = !isInText;
      else if (sign === '\n') line++;
      else {
        const opens = sign === '{' || sign === '[';
        if (open.length <= level) {
          settle(at - 1);
          if (open.length === level && !/^[\s,]*$/.test(between))
            fail('This is not a record. Give each as an object in braces.');
          if (open.length === 1 && level > 1 && opens)
            section = /"([^"]*)"\s*:\s*$/.exec(between.slice(-200))?.[1] ?? '';
          if (open.length === 0 && between.trim()) fail('This is not JSON. Remove what stands outside the brackets.');
          [between, startLine, from] = ['', line, opens && open.length === level ? at - 1 : at];
        }
        if (opens) open.push(sign === '{' ? '}' : ']');
        else if (open.at(-1) !== sign) fail(`This "${sign}" closes nothing. Check the brackets and quotes before it.`);
        else {
          if (open.length === level + 1) {
            settle(at);
            found.push({ section, text: held, line: startLine });
            held = '';
          }
          open.pop();
        }
      }
    }
    skip = Math.max(0, at - chunk.length);
    settle(chunk.length);
    if (held.length + between.length > MOST_RECORD_CHARACTERS) fail(RECORD_TOO_LONG, startLine);
    yield found;
  }
  if (open.length || isInText) fail('The file ends before its JSON does. Write it again, whole.');
  if (between.trim()) fail('This is not JSON. Remove what stands outside the brackets.');
}
