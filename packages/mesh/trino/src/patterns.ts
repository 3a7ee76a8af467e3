/** What RE2 means by each class. Trino's own take in the digits, letters and spaces of every script. */
const CLASSES: Record<string, string> = {
  '\\d': '0-9',
  '\\w': '0-9A-Za-z_',
  '\\s': '\\t\\n\\f\\r ',
  '[:alnum:]': '0-9A-Za-z',
  '[:alpha:]': 'A-Za-z',
  '[:digit:]': '0-9',
  '[:lower:]': 'a-z',
  '[:upper:]': 'A-Z',
  '[:xdigit:]': '0-9A-Fa-f',
  '[:space:]': '\\t\\n\\x0B\\f\\r ',
  '[:blank:]': '\\t ',
  '[:ascii:]': '\\x00-\\x7F',
  '[:cntrl:]': '\\x00-\\x1F\\x7F',
  '[:graph:]': '!-~',
  '[:print:]': ' -~',
  '[:punct:]': '!-/:-@\\[-`{-~',
  '[:word:]': '0-9A-Za-z_',
};

const WORD = '[0-9A-Za-z_]';
const BOUNDARY = `(?<=${WORD})(?!${WORD})|(?<!${WORD})(?=${WORD})`;

/** The escapes that mean the same inside brackets as outside. */
function escaped(token: string): string {
  const [plain, negated] = [CLASSES[token], CLASSES[token.toLowerCase().replace(':^', ':')]];
  if (plain || negated) return plain ? `[${plain}]` : `[^${negated}]`;
  if (/^\\[pP]\w$/.test(token)) return `${token.slice(0, 2)}{${token[2]}}`;
  return token.startsWith('\\x{') ? `\\Q${String.fromCodePoint(Number.parseInt(token.slice(3), 16))}\\E` : token;
}

const ESCAPE = /\\x\{\w+\}|\\[pP]\w|\\./s.source;
const IN_BRACKETS = new RegExp(`${ESCAPE}|\\[:\\^?\\w+:\\]|[[\\]&]`, 'gs');
const TOKEN = new RegExp(
  `\\\\Q.*?(?:\\\\E|$)|${ESCAPE}|\\[\\^?\\]?(?:\\[:\\^?\\w+:\\]|\\\\.|[^\\]])*\\]|\\(\\?P?<\\w+>|[$^]`,
  'gs',
);

/** An RE2 pattern in Trino's syntax, with the same meaning. */
export function javaPattern(pattern: string): string {
  const isMultiline = /\(\?[isU]*m/.test(pattern);
  return pattern.replace(TOKEN, (token) => {
    // Trino's $ also matches before a last line break.
    if (token === '$' || token === '^') return isMultiline ? token : token === '$' ? '\\z' : '\\A';
    if (token === '\\b' || token === '\\B') return token === '\\b' ? `(?:${BOUNDARY})` : `(?!${BOUNDARY})`;
    if (token.startsWith('(')) return '(';
    if (!token.startsWith('[')) return escaped(token);
    return `[${token.slice(1, -1).replace(IN_BRACKETS, (part) => (part.length === 1 ? `\\${part}` : escaped(part)))}]`;
  });
}
