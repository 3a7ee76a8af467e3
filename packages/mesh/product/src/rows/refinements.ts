import type { Value } from '@cadastre/contract/values';
import { at } from '@cadastre/core/collections';
import { z } from 'zod';
import type { Plan } from '../plan.ts';
import type { Compiled } from './compile.ts';
import { isRounded } from './convert.ts';
import type { RowChecker } from './row-checker.ts';

type Row = Record<string, unknown>;

/** A row that works out only the columns that are asked for. `onChange` is told if it is written to. */
function lazyRow(names: ReadonlyMap<string, number>, valueAt: (index: number) => unknown, onChange: () => void): Row {
  const known: Row = {};
  const fill = (name: string | symbol): Row => {
    const index = names.get(name as string);
    if (index !== undefined && !Object.hasOwn(known, name)) known[name as string] = valueAt(index);
    return known;
  };
  const change = (): boolean => {
    onChange();
    return true;
  };
  return new Proxy(known, {
    get: (_, name) => Reflect.get(fill(name), name),
    has: (_, name) => name in fill(name),
    getOwnPropertyDescriptor: (_, name) => Reflect.getOwnPropertyDescriptor(fill(name), name),
    ownKeys: () => [...names.keys()],
    set: change,
    deleteProperty: change,
  });
}

/**
 * Runs what is left of a schema on a row that the engine has passed, reading only the columns that this needs. It gives
 * the values that JavaScript works out, and null for the others, or `undefined` if the whole row has to be checked.
 */
export function refiner(
  { product: { schema }, rowColumns }: Plan,
  compiled: readonly Compiled[],
  { readers, writers }: RowChecker,
): (textOf: (index: number) => Value) => Value[] | undefined {
  const schemas = rowColumns.map(({ name }): z.ZodType => schema.shape[name]);
  const scripted = compiled.flatMap(({ script }, i) => (script === 'none' ? [] : i));
  const names = new Map(rowColumns.map(({ name }, i) => [name, i]));
  const rowChecks = schema.def.checks?.length
    ? z.any().check(...(schema.def.checks as z.core.$ZodCheck<unknown>[]))
    : undefined;

  return (textOf) => {
    const written = new Array<Value>(rowColumns.length).fill(null);
    const parsed: unknown[] = [];
    for (const i of scripted) {
      const text = textOf(i);
      const input = at(readers, i)(text);
      const { success, data } = at(schemas, i).safeParse(input);
      if (!success) return undefined;
      parsed[i] = data;
      // A check may also change the value, as `z.url()` and `.catch()` do.
      if (at(compiled, i).script === 'verdict') {
        if ((data ?? null) === (input ?? null) || (Array.isArray(data) && JSON.stringify(data) === text)) continue;
        return undefined;
      }
      const value = data === null || data === undefined ? null : at(writers, i)(data);
      if (value === undefined || (text && isRounded(at(rowColumns, i), text, data))) return undefined;
      written[i] = value;
    }
    if (!rowChecks) return written;
    let isChanged = false;
    const valueAt = (i: number): unknown => (i in parsed ? parsed[i] : at(schemas, i).parse(at(readers, i)(textOf(i))));
    const row = lazyRow(names, valueAt, () => {
      isChanged = true;
    });
    try {
      return rowChecks.safeParse(row).data === row && !isChanged ? written : undefined;
    } catch {
      // A proxy cannot be cloned. A refinement that throws of itself does so again on the plain row.
      return undefined;
    }
  };
}
