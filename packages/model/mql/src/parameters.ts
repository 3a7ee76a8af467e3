import { parseQuery } from './parse.ts';

function nodesIn(value: unknown): Record<string, unknown>[] {
  if (typeof value !== 'object' || value === null) return [];
  return [value as Record<string, unknown>, ...Object.values(value).flatMap(nodesIn)];
}

/** Each `$name` that a query uses and gives no value with `with`. Throws an `MqlError`. */
export function parametersIn(text: string): string[] {
  const nodes = nodesIn(parseQuery(text));
  const given = nodes.flatMap(({ kind, values }) => (kind === 'with' ? (values as { name: string }[]) : []));
  const used = nodes.flatMap(
    (node) => (node.kind === 'bare' && /^\$([A-Za-z_]\w*)$/.exec(String(node.text))?.[1]) || [],
  );
  return [...new Set(used)].filter((name) => !given.some((one) => one.name === name));
}
