import { type FilePlan, hasFilter, orderOf } from '@cadastre/mql/plan';

/** In the order in which the files were stored, which is the cheapest to have. */
const asStored = (input: FilePlan): FilePlan =>
  orderOf(input) ? input : { kind: 'sort', input, keys: [{ name: 'no', isAttribute: true, descending: false }] };

/** A limit takes the same files whether they are listed, counted or saved. */
export function withFixedLimit(plan: FilePlan): FilePlan {
  return plan.kind === 'slice' && !hasFilter(plan) ? { ...plan, input: asStored(plan.input) } : plan;
}

/** Each page runs the query again, so a filter must see the same files in the same order each time. */
export function withFixedOrder(plan: FilePlan): FilePlan {
  const fixed = (part: FilePlan): FilePlan => {
    if (!hasFilter(part)) return asStored(part);
    if ('inputs' in part) return { ...part, inputs: part.inputs.map(fixed) };
    return 'input' in part ? { ...part, input: fixed(part.input) } : part;
  };
  return hasFilter(plan) ? asStored(fixed(plan)) : plan;
}
