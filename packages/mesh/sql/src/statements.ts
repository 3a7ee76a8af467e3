import { statSync } from 'node:fs';
import { InputError } from '@cadastre/core/errors';
import { byteSize } from '@cadastre/core/text';
import { readText } from '@cadastre/system/files';
import { shortPath } from '@cadastre/system/paths';

const MAX_FILE_BYTES = 20_000_000;

export interface Statement {
  readonly sql: string;
  /** The file and line where it begins. */
  readonly place: string;
  /** Why it is known to be unusable before it is parsed. */
  readonly fault?: string;
  /** How often it ran, if not once. */
  readonly times?: number;
}

const OPENING = /--|\/\*|(?<![\w$])[eE]'|['";]|(?<![\w$])\$(?:[A-Za-z_]\w*)?\$|[\w$]+|\S/g;

/** Where a comment or a quoted text that opens before `from` ends, or -1 if it never does. */
function endOf(text: string, opening: string, from: number): number {
  if (opening === '--') return text.indexOf('\n', from) + 1 || text.length;
  if (opening === '/*' || /^e'$/i.test(opening)) {
    // Comments nest, and in E'…' a backslash escapes a quote.
    const marks = opening === '/*' ? /\/\*|\*\//g : /\\.|''|'/gs;
    marks.lastIndex = from;
    for (let depth = 1, mark = marks.exec(text); mark; mark = marks.exec(text)) {
      depth += Number(mark[0] === '/*') - Number(mark[0] === '*/' || mark[0] === "'");
      if (depth === 0) return marks.lastIndex;
    }
    return -1;
  }
  if (!/^(['"]|\$\w*\$)$/.test(opening)) return from;
  const closing = text.indexOf(opening, from);
  return closing < 0 ? -1 : closing + opening.length;
}

/** Splits a script at its semicolons. DuckDB's own splitter gives nothing once any statement has a mistake. */
export function statementsIn(script: string, file: string): Statement[] {
  const text = script.replace(/\r\n?/g, '\n');
  const statements: Statement[] = [];
  let [start, line, counted] = [-1, 1, 0];
  const placeAt = (offset: number): string => {
    for (; counted < offset; counted++) if (text[counted] === '\n') line++;
    return `${file}:${line}`;
  };
  const finish = (end: number): void => {
    if (start >= 0) statements.push({ sql: text.slice(start, end).trimEnd(), place: placeAt(start) });
    start = -1;
  };
  const tokens = new RegExp(OPENING);
  for (let token = tokens.exec(text); token; token = tokens.exec(text)) {
    const [opening] = token;
    if (opening === ';') finish(token.index);
    else if (start < 0 && opening !== '--' && opening !== '/*') start = token.index;
    const end = endOf(text, opening, tokens.lastIndex);
    if (end < 0) throw new InputError(`${placeAt(token.index)}: the ${opening} here is never closed. Close it.`);
    tokens.lastIndex = end;
  }
  finish(text.length);
  return statements;
}

export function statementsInFile(path: string): Statement[] {
  const shown = shortPath(path);
  if ((statSync(path, { throwIfNoEntry: false })?.size ?? 0) > MAX_FILE_BYTES) {
    throw new InputError(`${shown} is past the limit of ${byteSize(MAX_FILE_BYTES)}. Give a sample of its statements.`);
  }
  const statements = statementsIn(readText(path), shown);
  if (statements.length === 0) throw new InputError(`${shown} holds no SQL statement. End each with a semicolon.`);
  return statements;
}
