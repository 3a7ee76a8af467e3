import { isNumeric, kindOf, TIMESTAMPTZ } from '@cadastre/contract/columns';
import { canonical, scaledText } from '@cadastre/contract/values';
import type { Expression } from './syntax.ts';

/** Up to these many digits, the engine turns a decimal into the same binary number that we do. */
const EXACT_DIGITS: Record<string, number> = { FLOAT: 7, DOUBLE: 15 };

function numberText({ type, value }: NonNullable<Expression['value']>, column: string): string | undefined {
  if (typeof value !== 'number' && typeof value !== 'bigint') return undefined;
  // A DOUBLE literal makes the engine compare an exact column inexactly.
  if (type.id === 'DOUBLE') return kindOf(column) === 'float' ? String(value) : undefined;
  if (!['INTEGER', 'BIGINT', 'DECIMAL'].includes(type.id)) return undefined;
  const text = scaledText(BigInt(value), type.type_info?.scale ?? 0);
  return text.replace(/\D/g, '').length <= (EXACT_DIGITS[column] ?? Infinity) ? text : undefined;
}

function castText(type: string, text: string, column: string): string | undefined {
  const isTime = (name: string): boolean => ['DATE', 'TIMESTAMP', TIMESTAMPTZ].includes(name);
  return type === column || (isTime(type) && isTime(column)) ? canonical(type, text) : undefined;
}

/**
 * A constant as text of a column's type, or `undefined` unless the engine is sure to compare in that type. For
 * instance `code = 7` on a text column casts the column, and so also matches `007`.
 */
export function literalFor(expression: Expression | undefined, column: string): string | undefined {
  const constant = expression?.class === 'CAST' ? expression.child : expression;
  if (constant?.class !== 'CONSTANT' || !constant.value) return undefined;
  const isText = constant.value.type.id === 'VARCHAR';
  // The tree leaves an empty string out.
  const text = String(constant.value.value ?? '');
  if (expression?.cast_type) return isText ? castText(expression.cast_type.id, text, column) : undefined;
  if (isText) return text;
  return isNumeric(column) ? numberText(constant.value, column) : undefined;
}
