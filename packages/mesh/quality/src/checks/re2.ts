import { type AST, RegExpParser } from '@eslint-community/regexpp';

const SURROGATES = [0xd800, 0xdfff] as const;
const LAST = 0x10ffff;
/** RE2 refuses more. */
const MOST_REPEATS = 1000;
/** An open repeat is priced as if values were this long. */
const USUAL_LENGTH = 100;

/** A pattern in RE2's syntax that finds what a JavaScript one finds. */
export interface Translation {
  readonly source: string;
  /** Roughly how many ways an engine that backtracks may try on one value. */
  readonly ways: number;
}

class Untranslatable extends Error {}

let alphabet: readonly string[] | undefined;

/** Every character in order: those below the surrogates, and those above. */
function everyCharacter(): readonly string[] {
  const span = (first: number, last: number): string => {
    const chunks: string[] = [];
    for (let start = first; start <= last; start += 0x800) {
      const points: number[] = [];
      for (let point = start; point < start + 0x800; point++) points.push(point);
      chunks.push(String.fromCodePoint(...points));
    }
    return chunks.join('');
  };
  alphabet ??= [span(0, SURROGATES[0] - 1), span(SURROGATES[1] + 1, LAST)];
  return alphabet;
}

/** A character as both RE2 and Trino's engine read it, inside brackets or outside. */
function spelled(point: number): string {
  const character = String.fromCodePoint(point);
  return point > 0x7f || /[0-9A-Za-z]/.test(character) ? character : `\\x${point.toString(16).padStart(2, '0')}`;
}

const classes = new Map<string, string>();

/** Brackets or an escape that name only ASCII, and so take every other character or none. */
const NAMES_ASCII = /^(?=[[\\])(?:[ -[\]-~]|\\[dDwW]|\\[ -/:-@[-`{-~])+$/;
const ASCII = String.fromCharCode(...Array(0x80).keys());

/** The first and last character of each run that an atom matches. Making every character takes 50 ms, so that is the last resort. */
function runsOf(atom: string, flags: string): [number, number][] {
  const runs = new RegExp(`(?:${atom}){1,4096}`, `g${flags}`);
  const within = (characters: string): [number, number][] =>
    [...characters.matchAll(runs)].map(({ 0: run, index }) => [
      characters.codePointAt(index) ?? 0,
      [...run.slice(-2)].at(-1)?.codePointAt(0) ?? 0,
    ]);
  // Without regard to case, k also matches the Kelvin sign.
  if (flags.includes('i') || !NAMES_ASCII.test(atom)) return everyCharacter().flatMap(within);
  const others: [number, number][] = [
    [0x80, SURROGATES[0] - 1],
    [SURROGATES[1] + 1, LAST],
  ];
  return [...within(ASCII), ...(within('\u0100').length > 0 ? others : [])];
}

/** The characters that an atom matches, as ranges. JavaScript is asked, so case folding and properties are its own. */
function classOf(atom: string, flags: string): string {
  const key = `${flags}/${atom}`;
  const known = classes.get(key);
  if (known) return known;
  const ranges: [number, number][] = [];
  for (const [first, last] of runsOf(atom, flags)) {
    // Without the u flag an emoji is two characters, which no engine of UTF-8 can take apart.
    if (!flags.includes('u') && last >= SURROGATES[0] && (last <= SURROGATES[1] || last > 0xffff))
      throw new Untranslatable();
    const previous = ranges.at(-1);
    if (previous?.[1] === first - 1) previous[1] = last;
    else ranges.push([first, last]);
  }
  const listed = ranges.map(([first, last]) => spelled(first) + (last > first ? `-${spelled(last)}` : '')).join('');
  const plain = listed ? `[${listed}]` : `[^${spelled(0)}-${spelled(LAST)}]`;
  // RE2 takes these two for a letter without case, and among alternatives then adds the Kelvin sign and the long s.
  const source = listed === 'Kk' || listed === 'Ss' ? `(${plain})` : plain;
  classes.set(key, source);
  return source;
}

function assertion(node: AST.Assertion, flags: string): string {
  // JavaScript finds \B between the halves of an emoji, and counts two more letters as a word's under both flags.
  if (node.kind === 'word' && !node.negate && !(flags.includes('i') && flags.includes('u'))) return '\\b';
  // RE2's lines end only at \n, and it has no look-around.
  if ((node.kind !== 'start' && node.kind !== 'end') || flags.includes('m')) throw new Untranslatable();
  return node.kind === 'start' ? '\\A' : '\\z';
}

function repeated({ min, max, element }: AST.Quantifier, flags: string): Translation {
  if (min > MOST_REPEATS || (max > MOST_REPEATS && max < Infinity)) throw new Untranslatable();
  const { source, ways } = translated(element, flags);
  const most = Math.min(max, min + USUAL_LENGTH - 1);
  return { source: `(?:${source}){${min},${max < Infinity ? max : ''}}`, ways: (most - min + 1) * ways ** most };
}

function translated(node: AST.Pattern | AST.Element, flags: string): Translation {
  switch (node.type) {
    case 'Pattern':
    case 'Group':
    case 'CapturingGroup': {
      if (node.type === 'Group' && node.modifiers) throw new Untranslatable();
      const branches = node.alternatives.map(({ elements }) => elements.map((one) => translated(one, flags)));
      return {
        source: `(?:${branches.map((parts) => parts.map(({ source }) => source).join('')).join('|')})`,
        ways: branches.reduce((total, parts) => total + parts.reduce((product, { ways }) => product * ways, 1), 0),
      };
    }
    case 'Quantifier':
      return repeated(node, flags);
    case 'Assertion':
      return { source: assertion(node, flags), ways: 1 };
    case 'Character': {
      if (node.value >= SURROGATES[0] && node.value <= SURROGATES[1]) throw new Untranslatable();
      const escaped = flags.includes('u')
        ? `\\u{${node.value.toString(16)}}`
        : `\\u${node.value.toString(16).padStart(4, '0')}`;
      return { source: flags.includes('i') ? classOf(escaped, flags) : spelled(node.value), ways: 1 };
    }
    case 'CharacterClass':
    case 'CharacterSet':
      return { source: classOf(node.raw, flags), ways: 1 };
    default:
      throw new Untranslatable();
  }
}

/** A regular expression for the engines, or `undefined` if only JavaScript can give its verdicts. */
export function re2Of({
  source,
  flags,
  unicode,
}: Pick<RegExp, 'source' | 'flags' | 'unicode'>): Translation | undefined {
  if (flags.includes('v')) return undefined;
  try {
    const pattern = new RegExpParser().parsePattern(source, 0, source.length, { unicode });
    const { source: written, ways } = translated(pattern, flags);
    const isAnchored = pattern.alternatives.every(({ elements }) => elements[0]?.raw === '^');
    return { source: written, ways: isAnchored ? ways : ways * USUAL_LENGTH };
  } catch (error) {
    // A RangeError is a pattern nested too deeply for the parser.
    if (error instanceof Untranslatable || error instanceof SyntaxError || error instanceof RangeError)
      return undefined;
    throw error;
  }
}
