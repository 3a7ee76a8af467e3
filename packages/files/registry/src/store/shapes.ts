import { distinct } from '@cadastre/core/collections';
import type { Step } from '@cadastre/mql/plan';
import type { MetadataCondition } from './dialect.ts';

/** One move down into a value: to an item of a list, or to a member of a dictionary. Without a value, to any. */
export type Move =
  { readonly into: 'list'; readonly index?: number } | { readonly into: 'dictionary'; readonly member?: string };

/** What is known of the value reached. A step that treats a value as a list of one leaves it known to be no list. */
type Known = 'nothing' | 'no list' | 'scalar';

export interface Shape {
  readonly moves: readonly Move[];
  readonly known: Known;
}

function after({ moves, known }: Shape, step: Step): Shape[] {
  const down = (...more: Move[]): Shape[] => {
    const isPossible = known === 'nothing' || (known === 'no list' && more[0]?.into === 'dictionary');
    return isPossible ? [{ moves: [...moves, ...more], known: 'nothing' }] : [];
  };
  if (step === 'each') return [...down({ into: 'list' }), ...down({ into: 'dictionary' }), { moves, known: 'scalar' }];
  if ('member' in step) {
    const move: Move = { into: 'dictionary', member: step.member };
    return [...down(move), ...down({ into: 'list' }, move)];
  }
  const itself: Shape[] = step.index === 0 ? [{ moves, known: known === 'scalar' ? known : 'no list' }] : [];
  return [...down({ into: 'list', index: step.index }), ...itself];
}

/** Every exact way from a key's value to what a condition tests. */
export function shapesOf({ kind, steps }: MetadataCondition): Shape[] {
  const start: Shape[] = [{ moves: [], known: 'nothing' }];
  const reached = steps.reduce((shapes, step) => distinct(shapes.flatMap((shape) => after(shape, step))), start);
  if (kind === 'present') return reached;
  if (kind === 'length') return reached.filter(({ known }) => known === 'nothing');
  const ways = reached.flatMap(({ moves, known }): (readonly Move[])[] =>
    kind === 'value' && known === 'nothing' ? [moves, [...moves, { into: 'list' }]] : [moves],
  );
  return distinct(ways).map((moves) => ({ moves, known: 'nothing' }));
}
