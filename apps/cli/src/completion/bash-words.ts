// Unlike zsh and fish, bash leaves it to a completion to take quotes off what was typed, and to put them on its answer.

export interface TypedLine {
  /** Without their quotes. The last is the one at the cursor, and may be empty. */
  readonly words: readonly string[];
  /** The quote that is still open, if any. */
  readonly quote: string;
}

export function splitLine(line: string): TypedLine {
  const words: string[] = [];
  let word: string | undefined;
  let quote = '';
  for (let i = 0; i < line.length; i++) {
    let char = line.charAt(i);
    if (!quote && /\s/.test(char)) {
      if (word !== undefined) words.push(word);
      word = undefined;
      continue;
    }
    if (quote ? char === quote : /['"]/.test(char)) [quote, char] = [quote ? '' : char, ''];
    else if (char === '\\' && (!quote || (quote === '"' && /^[\\"$`]?$/.test(line.charAt(i + 1)))))
      char = line.charAt(++i);
    word = (word ?? '') + char;
  }
  return { words: [...words, word ?? ''], quote };
}

/** Text as it has to be typed inside a quote, or outside any, to stay text. */
export function escaped(text: string, quote: string): string {
  if (quote === "'") return text.replaceAll("'", "'\\''");
  // Between double quotes, a backslash before ! would stay.
  if (quote === '"') return text.replace(/[\\"$`]/g, '\\$&').replaceAll('!', `"'!'"`);
  return text.replace(/[^\w./\u0080-\uffff-]/g, '\\$&');
}

/** A typed word without a last backslash that escapes nothing yet. */
export function withoutOpenEscape(typed: string, quote: string): string {
  return quote === "'" ? typed : typed.replace(/\\(.?)/gs, (pair, char) => (char ? pair : ''));
}
