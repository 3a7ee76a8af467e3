import type { Scalar } from '@cadastre/core/json';
import { grouped } from '@cadastre/core/text';
import { bareValue, DAY, parseOffset, parseTime, unescaped } from './constants.ts';
import { MqlError, type Span } from './error.ts';
import { QUERY_LIMITS } from './limits.ts';
import { type Pattern, PatternError } from './patterns.ts';
import type { Constant, Word } from './syntax.ts';

/** What a stretch of a query is read with: its text, the default namespace and the parameters' values. */
export class Scope {
  constructor(
    readonly text: string,
    readonly namespace: string | undefined,
    readonly parameters: ReadonlyMap<string, Scalar>,
    readonly now: number,
    readonly includeRetired?: boolean,
    private readonly expanded = { characters: 0 },
  ) {}

  /** For a part of the same query. */
  inner(
    text: string,
    namespace: string | undefined,
    parameters: Scope['parameters'],
    includeRetired = this.includeRetired,
  ): Scope {
    return new Scope(text, namespace, parameters, this.now, includeRetired, this.expanded);
  }

  /** Counts a value that is written once and may be used many times. */
  repeated<T extends Scalar>(value: T, at: { readonly span: Span }): T {
    if (typeof value === 'string') this.expanded.characters += value.length;
    if (this.expanded.characters <= QUERY_LIMITS.expandedCharacters) return value;
    const limit = grouped(QUERY_LIMITS.expandedCharacters);
    return this.fail(
      `With its parameters and namespaces filled in, a query may have ${limit} characters. Split it.`,
      at,
    );
  }

  fail(problem: string, { span }: { readonly span: Span }): never {
    throw new MqlError('meaning', problem, span, this.text);
  }

  /** A day stands for its start. */
  value(constant: Constant, use: 'metadata' | 'pattern' | 'attribute'): Scalar {
    if ('args' in constant) return this.time(constant);
    const value = constant.kind === 'string' ? unescaped(constant.text, use) : this.bare(constant, use === 'pattern');
    if (typeof value === 'string' && /[\0\p{Cs}]/u.test(value)) {
      this.fail('This text holds NUL or half a character, which no value can. Remove the escape.', constant);
    }
    if (typeof value !== 'string' && !Number.isFinite(Number(value))) this.fail('This number is too large.', constant);
    return value;
  }

  pattern(read: () => Pattern, at: { readonly span: Span }): Pattern {
    try {
      return read();
    } catch (error) {
      if (error instanceof PatternError) this.fail(error.message, at);
      throw error;
    }
  }

  private bare(word: Word, asText: boolean): Scalar {
    const { text } = word;
    const given = text[0] === '$' ? this.parameters.get(text.slice(1)) : undefined;
    if (given !== undefined) return this.repeated(given, word);
    return asText ? text : bareValue(text);
  }

  private time(constant: Extract<Constant, { args: unknown }>): number {
    const [moment = '', zone] = constant.args.map((word) => String(this.value(word, 'pattern')));
    const [time, offset] = [parseTime(moment), zone === undefined ? 0 : parseOffset(zone)];
    const isDay = constant.kind === 'date';
    if (time === undefined || offset === undefined || (isDay && time % DAY !== 0)) {
      const example = isDay
        ? 'date("2024-01-31") or date("2024-01-31", "-05:00")'
        : 'datetime("2024-01-31 10:00:00+02:00")';
      this.fail(`This is not a ${isDay ? 'date' : 'time'}. Write it as ${example}.`, constant);
    }
    return time - offset;
  }
}
