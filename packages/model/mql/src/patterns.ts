import { grouped } from '@cadastre/core/text';
import { QUERY_LIMITS } from './limits.ts';

/**
 * One regular expression, written for RE2 and for PostgreSQL. Classes and letter case are written out, so that no
 * locale changes what it matches, and both engines run it in linear time.
 */
export interface Pattern {
  readonly written: string;
  readonly re2: string;
  readonly postgres: string;
}

export class PatternError extends Error {}

type Range = readonly [from: number, to: number];

const LAST = 0x10ffff;
const MOST_REPEATS = 255;
/** Characters, with counted repeats written out. */
const MOST_EXPANDED = 2000;

const rangesOf = (pairs: string): Range[] =>
  Array.from({ length: pairs.length / 2 }, (_, i) => [pairs.charCodeAt(2 * i), pairs.charCodeAt(2 * i + 1)]);

const CLASSES = new Map(
  Object.entries({
    alnum: '09AZaz',
    alpha: 'AZaz',
    ascii: '\x01\x7f',
    blank: '\t\t  ',
    cntrl: '\x01\x1f\x7f\x7f',
    digit: '09',
    graph: '!~',
    lower: 'az',
    print: ' ~',
    punct: '!/:@[`{~',
    space: '\t\r  ',
    upper: 'AZ',
    word: '09AZ__az',
    xdigit: '09AFaf',
  }).map(([name, pairs]) => [name, rangesOf(pairs)]),
);
const SHORTHANDS: Record<string, string> = { d: 'digit', s: 'space', w: 'word' };
const CONTROLS: Record<string, number> = { a: 7, b: 8, B: 92, e: 27, f: 12, n: 10, r: 13, t: 9, v: 11 };

function complement(ranges: readonly Range[]): Range[] {
  return [...ranges, [LAST + 1, 0] as const]
    .map(([from], i): Range => [(ranges[i - 1]?.[1] ?? 0) + 1, from - 1])
    .filter(([from, to]) => from <= to);
}

function spelled(code: number): string {
  const char = String.fromCodePoint(code);
  return /[!-/:-@[-^`{-~]/.test(char) ? `\\${char}` : char;
}

function otherCases(ranges: readonly Range[]): Range[] {
  const others = new Set<number>();
  for (const [from, to] of ranges) {
    // A range of that size is no alphabet.
    for (let code = from; code <= to && to - from < 1000; code++) {
      const char = String.fromCodePoint(code);
      for (const other of [char.toLowerCase(), char.toUpperCase()]) {
        if (other.length === char.length && other !== char) others.add(other.codePointAt(0) as number);
      }
    }
  }
  return [...others].map((code) => [code, code]);
}

function setText(given: readonly Range[], ignoresCase: boolean, isNegated = false): string {
  const ranges = ignoresCase ? [...given, ...otherCases(given)] : given;
  const items = ranges.map(([from, to]) => (from === to ? spelled(from) : `${spelled(from)}-${spelled(to)}`));
  const isOne = ranges.length === 1 && ranges[0]?.[0] === ranges[0]?.[1];
  return isOne && !isNegated ? items.join('') : `[${isNegated ? '^' : ''}${items.join('')}]`;
}

function literal(text: string, ignoresCase = false): string {
  return [...text].map((char) => setText([single(char.codePointAt(0) as number)], ignoresCase)).join('');
}

const single = (code: number): Range => [code, code];

/** Reads PostgreSQL's advanced regular expressions. A word boundary is written as `\b` or `\B`. */
class Reader {
  constructor(
    private rest: string,
    private readonly ignoresCase: boolean,
  ) {}

  whole(): string {
    const { text } = this.alternatives(0);
    if (this.rest) throw new PatternError('A ")" in the pattern has no "(". Write \\) for the sign itself.');
    return text;
  }

  private take(form: RegExp): RegExpExecArray | null {
    const found = form.exec(this.rest);
    if (found) this.rest = this.rest.slice(found[0].length);
    return found;
  }

  private alternatives(depth: number): { text: string; size: number; repeats: number } {
    if (depth > QUERY_LIMITS.nesting) throw new PatternError(`A pattern may nest ${QUERY_LIMITS.nesting} deep.`);
    const all = { text: '', size: 0, repeats: 1 };
    while (this.rest && this.rest[0] !== ')') {
      if (this.take(/^\(\?#[^)]*\)/)) continue;
      const mark = this.mark(all.text);
      if (mark) {
        all.text += mark;
        continue;
      }
      const { text, size, repeats } = this.atom(depth);
      const { sign, times } = this.quantifier();
      all.text += text + sign;
      all.size += size * times;
      all.repeats = Math.max(all.repeats, repeats * times);
      if (all.size > MOST_EXPANDED || all.repeats > 1000) {
        throw new PatternError('The counted repeats make this pattern too large. Use + or *, or lower counts.');
      }
    }
    return all;
  }

  /** What matches no character. */
  private mark(before: string): string | undefined {
    const [sign] = this.take(/^([|^$]|\\[AZyYmM])/) ?? [];
    // RE2 cannot tell the start of a word from its end, but a letter beside it can.
    const isUnclear =
      (sign === '\\m' && !/^(\w|\\[wd])(?![*?{])/.test(this.rest)) || (sign === '\\M' && !/\w\]?\+?$/.test(before));
    if (isUnclear)
      throw new PatternError(`${sign} must stand beside a letter or digit. Use \\y for any word boundary.`);
    const others: Record<string, string> = { '\\A': '^', '\\Z': '$', '\\y': '\\b', '\\m': '\\b', '\\M': '\\b' };
    return sign === '\\Y' ? '\\B' : sign && (others[sign] ?? sign);
  }

  private atom(depth: number): { text: string; size: number; repeats: number } {
    if (/^\(\?<?[=!]/.test(this.rest)) {
      throw new PatternError('Look-around is not supported in patterns. Use two tests, joined by "and".');
    }
    if (/^([*+?]|\{\d|\(\?(?!:))/.test(this.rest)) {
      throw new PatternError(`"${this.rest.slice(0, 2)}" in the pattern repeats nothing. Write .* for any text.`);
    }
    if (this.take(/^\((\?:)?/)) {
      const inner = this.alternatives(depth + 1);
      if (!this.take(/^\)/))
        throw new PatternError('A "(" in the pattern is not closed. Write \\( for the sign itself.');
      return { ...inner, text: `(?:${inner.text})`, size: Math.max(1, inner.size) };
    }
    const text = this.take(/^\./) ? '.' : this.take(/^\[/) ? this.bracket() : setText(this.item(), this.ignoresCase);
    return { text, size: 1, repeats: 1 };
  }

  private quantifier(): { sign: string; times: number } {
    const [, sign = '', least, most] = this.take(/^([*+?]|\{(\d+)(?:,(\d*))?\})\??/) ?? [];
    if (!least) return { sign, times: 1 };
    const times = Number(most || least);
    if (times > MOST_REPEATS || times < Number(least)) {
      throw new PatternError(`${sign} is not a count from 0 to ${MOST_REPEATS}, with the lower one first.`);
    }
    return { sign: `{${Number(least)}${most === undefined ? '' : `,${most && times}`}}`, times: Math.max(1, times) };
  }

  private bracket(): string {
    const isNegated = Boolean(this.take(/^\^/));
    const ranges: Range[] = [];
    do {
      if (!this.rest) throw new PatternError('A "[" in the pattern is not closed. Write \\[ for the sign itself.');
      const [, name] = this.take(/^\[:(.*?):\]/) ?? [];
      const named = name === undefined ? undefined : CLASSES.get(name);
      if (name !== undefined && !named) throw new PatternError(`There is no class [:${name}:]. List the characters.`);
      const from = named ?? this.item();
      if (!this.take(/^-(?=[^\]])/)) {
        ranges.push(...from);
        continue;
      }
      const ends = [...from, ...this.item()].flat();
      const [low = 0, , high = 0] = ends;
      if (ends.length !== 4 || ends[1] !== low || ends[3] !== high || low > high) {
        throw new PatternError(
          'A range in the pattern does not run from a character to a later one. Write \\- for "-".',
        );
      }
      ranges.push([low, high]);
    } while (!this.take(/^\]/));
    return setText(ranges, this.ignoresCase, isNegated);
  }

  private item(): readonly Range[] {
    if (/^\\[1-9]/.test(this.rest)) {
      throw new PatternError('Back-references are not supported in patterns. Write the repeated part out.');
    }
    const [, digits] = this.take(/^\\(u[\da-fA-F]{4}|U[\da-fA-F]{8}|x[\da-fA-F]+|0[0-7]{0,2})/) ?? [];
    if (digits) {
      const code = digits[0] === '0' ? Number.parseInt(digits, 8) : Number.parseInt(digits.slice(1), 16);
      if (code > 0 && code <= LAST && (code < 0xd800 || code > 0xdfff)) return [single(code)];
      throw new PatternError(`\\${digits} is not a character. Write the character itself.`);
    }
    const [, slash, char = ''] = this.take(/^(\\?)(.)/su) ?? [];
    if (char === '\\' && !slash) throw new PatternError('The pattern ends in a backslash. Remove it, or double it.');
    if (!slash || !/[A-Za-z]/.test(char)) return [single(char.codePointAt(0) as number)];
    const shorthand = CLASSES.get(SHORTHANDS[char.toLowerCase()] ?? '');
    if (shorthand) return char < 'a' ? complement(shorthand) : shorthand;
    const control = CONTROLS[char];
    if (control) return [single(control)];
    throw new PatternError(`\\${char} has no meaning in a pattern. Remove the backslash.`);
  }
}

function patternOf(written: string, spell: () => string): Pattern {
  if (written.length > QUERY_LIMITS.patternCharacters) {
    throw new PatternError(`A pattern may have ${grouped(QUERY_LIMITS.patternCharacters)} characters. Split it.`);
  }
  const text = spell();
  const postgres = text.replace(/\\./gs, (pair) => (pair === '\\b' ? '\\y' : pair === '\\B' ? '\\Y' : pair));
  return { written, re2: `(?s)${text}`, postgres };
}

/** A regular expression as PostgreSQL writes them. It is not anchored. */
export function regexPattern(written: string, ignoresCase = false): Pattern {
  return patternOf(written, () => {
    if (written.startsWith('***=')) return literal(written.slice(4), ignoresCase);
    const [head = '', flags = ''] = /^(?:\*\*\*:)?(?:\(\?([a-z]+)\))?/.exec(written) ?? [];
    const odd = /[^icsqt]/.exec(flags);
    if (odd) throw new PatternError(`The option (?${odd[0]}) is not supported in patterns. Remove it.`);
    const ignores = flags.includes('i') || (ignoresCase && !flags.includes('c'));
    const body = written.slice(head.length);
    return flags.includes('q') ? literal(body, ignores) : new Reader(body, ignores).whole();
  });
}

/** For a whole value. In SQL's `like`, `%` is any text and `_` any one character; a glob also has `*` and `?`. */
export function wildcardPattern(written: string, style: 'like' | 'glob'): Pattern {
  const [anyText, anyOne] = style === 'glob' ? ['%*', '_?'] : ['%', '_'];
  const piece = (sign: string): string =>
    anyText.includes(sign) ? '.*' : anyOne.includes(sign) ? '.' : literal(sign.replace(/^\\(?=.)/su, ''));
  return patternOf(written, () => `^${written.replace(/\\?./gsu, piece)}$`);
}

export function substringPattern(text: string): Pattern {
  return patternOf(text, () => literal(text));
}
