import { createContext, Script } from 'node:vm';
import { compiled, FORMAT_PATTERNS, syntaxMistake } from '@cadastre/contract/patterns';
import type { FileRecord } from '@cadastre/contract/survey';
import { at, sum } from '@cadastre/core/collections';
import { clipped } from '@cadastre/core/text';
import { DUCKDB } from '@cadastre/lake/query/dialect';
import type { StoredColumn } from './column.ts';
import { type Probe, settled, type Verdict } from './model.ts';
import { FILE, MOST_SAMPLES, type TableReader } from './table-reader.ts';
import { type Condition, offenderProbe, offenders } from './values.ts';

/** Trino's engine backtracks and cannot be stopped, so it gets no pattern with more ways than this. */
const MOST_WAYS = 1e6;
/** JavaScript's time for a pattern: this much, and an allowance for what it is given. */
const GRACE_MS = 3000;
const MS_PER_VALUE = 0.1;
const MS_PER_CHARACTER = 0.001;

/** Tells which texts match, or gives `undefined` if it has run out of time. */
type Matcher = (texts: readonly string[]) => readonly boolean[] | undefined;

/** Runs in a context of its own, because only there can a match that backtracks without end be stopped. */
function scriptedMatcher(regex: RegExp): Matcher {
  const [context, script] = [createContext({ regex }), new Script('texts.map((text) => regex.test(text))')];
  let left = GRACE_MS;
  return (texts) => {
    left += sum(texts, ({ length }) => MS_PER_VALUE + length * MS_PER_CHARACTER);
    const start = performance.now();
    try {
      return script.runInContext(Object.assign(context, { texts }), { timeout: Math.max(1, Math.ceil(left)) });
    } catch (error) {
      if ((error as { code?: string }).code === 'ERR_SCRIPT_EXECUTION_TIMEOUT') return undefined;
      throw error;
    } finally {
      left -= performance.now() - start;
    }
  };
}

async function linearMatcher(source: string): Promise<Matcher> {
  const regex = (await import('re2js')).RE2JS.compile(source);
  return (texts) => texts.map((text) => regex.matcher(text).find());
}

/** Matches each distinct value on this machine. Files in which all matched are not read again. */
function distinctProbe(
  column: StoredColumn,
  reader: TableReader,
  matchers: readonly Matcher[],
  what: string,
  clauses?: string,
): Probe {
  const conclude = async (): Promise<Verdict> => {
    const question = reader.question('pattern', column.text, what);
    const files = reader.unproven(question);
    // DuckDB's client drops a U+FEFF at the start of a text, so each has a character put before it.
    const select = `SELECT '.' || ${column.text}, count(*), ${reader.isLocal ? `array_to_string(list(DISTINCT ${FILE}), ',')` : "''"}`;
    const from = `FROM ${await reader.relation([column.raw], files)} WHERE ${column.raw} IS NOT NULL`;
    const samples: string[] = [];
    const counts = new Map<FileRecord, number>();
    let found = 0;
    for await (const rows of reader.source.batches(`${select} ${from} GROUP BY 1 ORDER BY 1`)) {
      const texts = rows.map(([text]) => String(text).slice(1));
      const verdicts = matchers.map((matcher) => matcher(texts));
      if (verdicts.includes(undefined)) {
        const message = `values ${what} cannot be counted: the pattern backtracks too long. Remove a repeat inside a repeat, or its look-around`;
        return { status: 'failed', observed: null, message };
      }
      for (const [i, text] of texts.entries()) {
        if (verdicts.every((matches) => matches?.[i])) continue;
        const [, times, numbers] = at(rows, i);
        found += Number(times);
        for (const file of numbers ? numbers.split(',').map((number) => at(files, Number(number))) : [])
          counts.set(file, (counts.get(file) ?? 0) + 1);
        if (samples.length < MOST_SAMPLES && !column.field.is_pii) samples.push(clipped(text, 200));
      }
    }
    reader.keepClean(question, counts);
    return { ...offenders(found, what, samples), cause: reader.cause(counts, clauses) };
  };
  return { aggregates: [], conclude };
}

/** Counts the values in which JavaScript would not find a pattern, or the shape of a format. */
export async function patternProbe(
  column: StoredColumn,
  reader: TableReader,
  { pattern, format } = column.field.constraints ?? {},
): Promise<Probe> {
  // Files are refused for this when they are read, but a product's manifest is not.
  const mistake = pattern === undefined ? undefined : syntaxMistake(pattern);
  if (mistake) return settled({ status: 'failed', observed: null, message: mistake });
  const { re2Of } = await import('./re2.ts');
  const what = `not matching ${[pattern ?? [], format ? `the format ${format}` : []].flat().join(' and ')}`;
  const tests = await Promise.all(
    [pattern ?? [], format ? FORMAT_PATTERNS[format] : []].flat().map(async (written) => {
      const regex = compiled(written);
      const re2 = re2Of(regex);
      // RE2 has limits of size, which only compiling the pattern shows.
      const isTaken = re2 && (await reader.engine.texts(`SELECT ${DUCKDB.matches("''", re2.source)}`).catch(() => {}));
      const source = isTaken ? re2.source : undefined;
      const isSafe = reader.isLocal || written !== pattern || (re2 !== undefined && re2.ways <= MOST_WAYS);
      return { regex, source, isSafe };
    }),
  );
  const sources = tests.flatMap(({ source }) => source ?? []);
  const isUnmatched: Condition = ({ text, dialect }) =>
    `NOT (${sources.map((source) => dialect.matches(text, source)).join(' AND ')})`;
  const isTranslated = sources.length === tests.length;
  if (isTranslated && tests.every(({ isSafe }) => isSafe)) return offenderProbe(column, reader, isUnmatched, what);
  const matchers = tests.map(({ regex, source }) => (source ? linearMatcher(source) : scriptedMatcher(regex)));
  const clauses = isTranslated ? `WHERE ${isUnmatched(reader.queried(column))}` : undefined;
  return distinctProbe(column, reader, await Promise.all(matchers), what, clauses);
}
