import type { Contract } from '@cadastre/contract/contract';
import { InputError } from '@cadastre/core/errors';
import { fold } from '@cadastre/core/text';

/** What decides when a product can be published. */
export interface Outline {
  readonly name: string;
  readonly inputs: readonly string[];
  /** The tables that its relationships name. */
  readonly related: readonly string[];
}

/** Each product after its inputs and, where that makes no cycle, after the tables that it refers to. */
export function inputsFirst<T extends Outline>(products: readonly T[]): T[] {
  const byName = new Map(products.map((one) => [fold(one.name), one]));
  const named = (names: readonly string[]): T[] => names.flatMap((name) => byName.get(fold(name)) ?? []);
  const [ordered, left] = [[] as T[], new Set(products)];
  const waitsFor = (product: T, names: readonly string[]): T | undefined =>
    named(names).find((other) => left.has(other) && (other !== product || names === product.inputs));
  while (left.size > 0) {
    const ready = [...left].filter((one) => !waitsFor(one, one.inputs));
    const next = ready.find((one) => !waitsFor(one, one.related)) ?? ready[0];
    if (!next) {
      const path = [...left].slice(0, 1);
      for (let last = path[0] as T; path.indexOf(last) === path.length - 1; path.push(last))
        last = waitsFor(last, last.inputs) as T;
      const cycle = path.slice(path.indexOf(path.at(-1) as T)).map(({ name }) => name);
      throw new InputError(
        `The inputs form a cycle: ${cycle.join(' -> ')}, where each is made from the next. Take one out of "inputs".`,
      );
    }
    ordered.push(next);
    left.delete(next);
  }
  return ordered;
}

export function outlineOf({ entity, lineage, relationships = [] }: Contract): Outline {
  return { name: entity, inputs: lineage.upstream, related: relationships.map(({ target_table }) => target_table) };
}
