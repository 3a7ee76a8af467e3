import { InputError, messageOf } from '@cadastre/core/errors';
import { count } from '@cadastre/core/text';
import { none } from 'stream-chain/defs.js';
import { type JsoncToken, jsoncParser } from 'stream-json/core/jsonc/parser.js';
import { LIMITS } from '../checks/values.ts';

/** A record's text may be longer than its metadata by its links and its layout. */
export const MOST_RECORD_CHARACTERS = 8 * LIMITS.metadataBytes;
export const RECORD_TOO_LONG = `A record may have ${MOST_RECORD_CHARACTERS / 1e6} MB. Check its quotes and brackets.`;

export interface Element {
  /** At depth 2, the key of the list that it is in. */
  readonly section: string;
  readonly text: string;
  readonly line: number;
}

const TRUNCATED = 'The file ends before its JSON does. Write it again, whole.';
/** Text up to and including the next brace or line break. */
const SEGMENT = /[^{}\n]*[{}\n]|[^{}\n]+/g;

/**
 * The objects at one depth of a JSON document, each as its own text, so that its numbers stay as they were written.
 * The parser reports no positions, so it is given segments that end wherever an object or a line may start or end.
 */
export async function* elementsOf(
  chunks: AsyncIterable<string>,
  level: number,
  file: string,
): AsyncGenerator<Element[]> {
  // JSONC, for the comma that an editor of a list leaves after its last record.
  const parse = jsoncParser({
    jsonStreaming: true,
    streamValues: false,
    streamWhitespace: false,
    streamComments: false,
    packComments: false,
  });
  const found: Element[] = [];
  let [line, startLine, depth, total, section, text] = [1, 1, 0, 0, '', ''];
  const refusal = (at: number, problem: string): InputError => new InputError(`${file}:${at}: ${problem}`);

  function tokensOf(segment: string | typeof none): readonly JsoncToken[] {
    try {
      const tokens = parse(segment as string);
      return tokens === none ? [] : tokens.values;
    } catch (error) {
      if (segment === none && depth > 0) throw refusal(line, TRUNCATED);
      const cause = messageOf(error).replace(/^parser( cannot parse input)?: /i, '');
      const place = `${cause}, after ${count(total, 'record')}`;
      throw refusal(line, `This is not JSON (${place}). Check its commas, quotes and brackets.`);
    }
  }

  function take(token: JsoncToken): void {
    const { name } = token;
    if (name === 'endObject' || name === 'endArray') {
      if (--depth !== level) return;
      found.push({ section, text, line: startLine });
      total++;
      return;
    }
    if (depth === level) {
      if (name !== 'startObject') throw refusal(line, 'This is not a record. Give each as an object in braces.');
      [text, startLine] = ['{', line];
    } else if (depth === 0 && name !== (level === 1 ? 'startArray' : 'startObject')) {
      throw refusal(line, 'This is not JSON. Remove what stands outside the brackets.');
    } else if (depth === 1 && depth < level && name === 'keyValue') section = token.value;
    if (name === 'startObject' || name === 'startArray') depth++;
  }

  for await (const chunk of chunks) {
    for (const segment of chunk.match(SEGMENT) ?? []) {
      if (depth > level) text += segment;
      for (const token of tokensOf(segment)) take(token);
      if (segment.endsWith('\n')) line++;
    }
    if (text.length > MOST_RECORD_CHARACTERS) throw refusal(startLine, RECORD_TOO_LONG);
    yield found.splice(0);
  }
  for (const token of tokensOf(none)) take(token);
  if (depth > 0) throw refusal(line, TRUNCATED);
}
