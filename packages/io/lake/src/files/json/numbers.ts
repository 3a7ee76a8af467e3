import { significantDigits } from '@cadastre/core/floats';

const MAX_DIGITS = 38;
const SHORT_INTEGER = /^-?\d{1,15}$/;
const PARTS = /^-?(\d+)(?:\.(\d+))?(?:e([+-]?\d+))?$/i;

/** Whether a number is one that a double prints as, in its shortest form or to as many digits as it has. */
function isDouble(token: string): boolean {
  if (token.length <= 15 && !/e/i.test(token)) return true;
  const value = Number(token);
  if (String(value) === token) return true;
  const digits = significantDigits(token);
  if (digits === '') return true;
  if (digits.length > 17 || !Number.isFinite(value)) return false;
  return [String(value), value.toPrecision(digits.length)].some((text) => significantDigits(text) === digits);
}

/** The numbers that a file has at one place, as far as their type depends on them. */
export class Numbers {
  private areBigints = true;
  private areDoubles = true;
  private hasFraction = false;
  private whole = 1;
  private scale = 0;

  /** Says whether the token is a number, and if so whether DuckDB would round it: it keeps only integers of any length. */
  add(token: string): 'kept' | 'long' | undefined {
    if (SHORT_INTEGER.test(token)) {
      this.whole = Math.max(this.whole, token.length);
      return 'kept';
    }
    const [, whole, fraction, exponent] = PARTS.exec(token) ?? [];
    const isInteger = whole !== undefined && fraction === undefined && exponent === undefined;
    this.hasFraction ||= !isInteger;
    if (whole === undefined) {
      this.whole = Infinity;
      return /^-?(nan|inf(inity)?)$/i.test(token) ? 'kept' : undefined;
    }
    if (isInteger) this.areBigints &&= whole.length < 20 && BigInt.asIntN(64, BigInt(token)) === BigInt(token);
    const fitsDouble = isDouble(token);
    this.areDoubles &&= fitsDouble;
    const shift = exponent ? Number(exponent) : 0;
    this.whole = Math.max(this.whole, whole.length + shift);
    this.scale = Math.max(this.scale, (fraction?.length ?? 0) - shift);
    return isInteger || fitsDouble ? 'kept' : 'long';
  }

  /** A type that holds them all exactly. Only text does for some. */
  get type(): string {
    if (this.hasFraction ? this.areDoubles : this.areBigints) return this.hasFraction ? 'DOUBLE' : 'BIGINT';
    if (this.whole + this.scale <= MAX_DIGITS) return `DECIMAL(${MAX_DIGITS},${this.scale})`;
    return this.areDoubles ? 'DOUBLE' : 'VARCHAR';
  }
}
