import type { Value } from '@cadastre/contract/values';
import { at } from '@cadastre/core/collections';
import { InputError } from '@cadastre/core/errors';
import { pathText, shown } from '@cadastre/core/problems';
import { grouped } from '@cadastre/core/text';
import type { Plan } from '../plan.ts';
import { inputReader, isRounded, outputWriter } from './convert.ts';

/** Enough to show a pattern without reading a large input to its end. */
const MOST_FAULTS = 10;

function valueAt(row: unknown, path: readonly PropertyKey[]): unknown {
  return path.reduce((value, step) => (value as Record<PropertyKey, unknown> | undefined)?.[step], row);
}

/** Checks whole rows with zod, and gathers their faults. */
export class RowChecker {
  readonly readers: readonly ReturnType<typeof inputReader>[];
  readonly writers: readonly ReturnType<typeof outputWriter>[];
  private readonly faults: string[] = [];

  /** `where` names the product and its source in messages. */
  constructor(
    private readonly plan: Plan,
    private readonly where: string,
  ) {
    this.readers = plan.rowColumns.map(inputReader);
    this.writers = plan.rowColumns.map(outputWriter);
  }

  get hasSeenEnough(): boolean {
    return this.faults.length >= MOST_FAULTS;
  }

  /** The row's values as text that casts to the columns' types, unless it has a fault. */
  check(number: number, row: unknown, texts?: readonly Value[]): Value[] | undefined {
    const before = this.faults.length;
    const { data, error } = this.plan.product.schema.safeParse(row);
    for (const { path, message } of error?.issues ?? []) this.add(number, path, valueAt(row, path), message);
    if (!data) return undefined;
    const written = this.plan.rowColumns.map((column, i) => {
      const [value, source] = [data[column.name] ?? null, texts?.[i]];
      const text = value === null ? null : at(this.writers, i)(value);
      const lost = source && isRounded(column, source, value) ? source : text === undefined ? value : null;
      if (lost !== null) this.add(number, [column.name], lost, `It cannot be kept exactly as ${column.type}`);
      return text ?? null;
    });
    return this.faults.length === before ? written : undefined;
  }

  /** A row of a file or of SQL, with a text for each column. */
  checkTexts(number: number, texts: readonly Value[]): Value[] | undefined {
    const entries = this.plan.rowColumns.map(({ name }, i) => [name, at(this.readers, i)(at(texts, i))]);
    return this.check(number, Object.fromEntries(entries), texts);
  }

  refuseFaults(): void {
    if (this.faults.length === 0) return;
    const more = this.hasSeenEnough ? ' Later rows were not checked.' : '';
    throw new InputError(`${this.faults.join('\n')}\nNothing was published. Correct the rows or the schema.${more}`);
  }

  private add(number: number, path: readonly PropertyKey[], value: unknown, why: string): void {
    const column = path.length ? `, column ${pathText(path)}` : '';
    const isPersonal = this.plan.rowColumns.some(({ name, field }) => name === path[0] && field.is_pii);
    const found = isPersonal && value !== null && value !== undefined ? 'a value that is personal data' : shown(value);
    this.faults.push(`${this.where}: row ${grouped(number)}${column}: found ${found}. ${why.replace(/\.?$/, '.')}`);
  }
}
