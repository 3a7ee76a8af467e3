import { isDeepStrictEqual as same } from 'node:util';
import { exactNumber, isDictionary, isExactNumber } from '@cadastre/core/json';
import { YamlSource } from '@cadastre/core/yaml';
import { CST, isCollection, isMap, isNode, isScalar, Lexer, type Node, visit } from 'yaml';
import { yamlDocument, yamlText } from './yaml-output.ts';

// The library writes a whole document again in its own layout, and `007` as `7`. People's files are edited as text
// instead, so that only the lines whose values change are touched.

export const isMapping = (value: unknown): value is Record<string, unknown> =>
  isDictionary(value) && !isExactNumber(value);

/** Tells the items of a list apart from one version of it to the next. */
export type ItemKey = (item: unknown) => string;

/** The text from `start` to `end` is replaced. */
interface Splice {
  readonly start: number;
  readonly end: number;
  readonly text: string;
}

/** A pair of a block mapping or an item of a block list: from its key or dash to the end of its last line. */
interface Entry {
  readonly id: string;
  readonly node: unknown;
  readonly value: unknown;
  readonly start: number;
  readonly end: number;
}

function commentsIn(text: string): string[] {
  let isScalarText = false;
  return [...new Lexer().lex(text)].filter((token) => {
    const isComment = !isScalarText && token.startsWith('#');
    isScalarText = token === CST.SCALAR;
    return isComment;
  });
}

/** A list is in block style, so that its items fit among those of another. */
function blockText(value: unknown): string {
  const document = yamlDocument(value);
  if (isCollection(document.contents)) document.contents.flow = false;
  return yamlText(document);
}

/** A YAML file that people keep. */
export class EditableYaml {
  /** A number that JavaScript would spell otherwise is an `exactNumber`. */
  readonly data: unknown;
  private readonly text: string;
  private readonly root: unknown;

  constructor(
    private readonly file: string,
    private readonly original: string,
  ) {
    this.text = original.replace(/\r\n?/g, '\n').replace(/\n?$/, '\n');
    const { document } = new YamlSource(file, this.text);
    visit(document, {
      Scalar: (_, scalar) => {
        const { value, source = '' } = scalar;
        if (typeof value === 'number' && String(value) !== source) scalar.value = exactNumber(source);
      },
    });
    this.root = document.contents;
    this.data = document.toJS({ maxAliasCount: -1 });
  }

  get hasComments(): boolean {
    return commentsIn(this.text).length > 0;
  }

  /** The text with other data, and all its comments. `undefined` if that cannot be had, as where an anchor would change. */
  with(data: unknown, keyOf: ItemKey): string | undefined {
    if (same(data, this.data)) return this.original;
    const whole = (): Splice[] => [
      { start: 0, end: this.text.length, text: this.rendered(data, 0, this.text.length, '') },
    ];
    let [text, done] = ['', 0];
    for (const splice of this.splices(this.root, this.data, data, keyOf) ?? whole()) {
      text += this.text.slice(done, splice.start) + splice.text;
      done = splice.end;
    }
    text += this.text.slice(done);
    const spelled = (value: unknown): unknown =>
      JSON.parse(
        JSON.stringify(value, (_, one) => (isExactNumber(one) || typeof one === 'number' ? Number(String(one)) : one)),
      );
    try {
      if (!same(spelled(new EditableYaml(this.file, text).data), spelled(data))) return undefined;
    } catch {
      return undefined;
    }
    return this.original.includes('\r\n') ? text.replaceAll('\n', '\r\n') : text;
  }

  private lineStart(offset: number): number {
    return offset === 0 ? 0 : this.text.lastIndexOf('\n', offset - 1) + 1;
  }

  /** Where the last line of a node's own text ends. The range of a block may take in the comments below it. */
  private endOf(node: unknown): number {
    if (isCollection(node) && !node.flow) {
      const last = isMap(node) ? node.items.at(-1)?.value : node.items.at(-1);
      if (isNode(last)) return this.endOf(last);
    }
    return this.text.indexOf('\n', ((node as Node).range?.[1] ?? 1) - 1) + 1;
  }

  private entriesOf(node: unknown, data: unknown, keyOf: ItemKey): Entry[] | undefined {
    if (!isCollection(node) || node.flow) return undefined;
    if (isMap(node)) {
      const entries = node.items.flatMap(({ key, value }): Entry | [] => {
        if (!isScalar(key) || typeof key.value !== 'string' || !isMapping(data)) return [];
        return {
          id: key.value,
          node: value,
          value: data[key.value],
          start: key.range?.[0] ?? 0,
          end: this.endOf(value ?? key),
        };
      });
      // A mapping that merges another into it is written out.
      return entries.length === node.items.length ? entries : undefined;
    }
    let start = node.range?.[0] ?? 0;
    return node.items.map((item, i): Entry => {
      const dash = /(?<=^ *(?:- +)*)-(?=\s)/gm;
      dash.lastIndex = start;
      const value = (data as unknown[])[i];
      const entry = {
        id: keyOf(value),
        node: item,
        value,
        start: dash.exec(this.text)?.index ?? start,
        end: this.endOf(item),
      };
      start = entry.end;
      return entry;
    });
  }

  /** A value in place of some text, below the comments that were in that. It starts after a margin that is there. */
  private rendered(value: unknown, start: number, end: number, margin: string): string {
    const comments = commentsIn(margin + this.text.slice(start, end)).map((comment) => `${comment}\n`);
    const body = value === undefined ? '' : blockText(value);
    const [line = '', next] = body.split('\n');
    const isOneLine = next === '' && comments.length === 1 && this.text.indexOf('\n', start) + 1 === end;
    const text = isOneLine ? `${line} ${comments.join('')}` : comments.join('') + body;
    return text.replace(/\n(?=[^\n])/g, `\n${margin}`);
  }

  /** In the order of the text. `undefined` if the node has to be written again as a whole. */
  private splices(node: unknown, from: unknown, to: unknown, keyOf: ItemKey): Splice[] | undefined {
    const isList = Array.isArray(from) && Array.isArray(to);
    const entries = isList || (isMapping(from) && isMapping(to)) ? this.entriesOf(node, from, keyOf) : undefined;
    const [first, last] = [entries?.[0], entries?.at(-1)];
    if (!entries || !first || !last) return undefined;
    const wanted = new Map(isList ? to.map((item) => [keyOf(item), item]) : Object.entries(to as object));
    const margin = ' '.repeat(first.start - this.lineStart(first.start));
    const sharesLine = !this.text.startsWith(margin, this.lineStart(first.start));
    if (wanted.size === 0 || (sharesLine && !wanted.has(first.id))) return undefined;
    const alone = (id: string): unknown => (isList ? [wanted.get(id)] : { [id]: wanted.get(id) });
    const splices = entries.flatMap(({ id, node: inner, value, start, end }): Splice | Splice[] => {
      if (!wanted.has(id)) {
        const comments = this.rendered(undefined, start, end, margin);
        return { start: comments ? start : this.lineStart(start), end, text: comments };
      }
      if (same(value, wanted.get(id))) return [];
      const text = (): string => this.rendered(alone(id), start, end, margin);
      return this.splices(inner, value, wanted.get(id), keyOf) ?? { start, end, text: text() };
    });
    const known = new Set(entries.map(({ id }) => id));
    const added = [...wanted.keys()]
      .filter((id) => !known.has(id))
      .map((id) => margin + this.rendered(alone(id), 0, 0, margin));
    return [...splices, { start: last.end, end: last.end, text: added.join('') }];
  }
}
