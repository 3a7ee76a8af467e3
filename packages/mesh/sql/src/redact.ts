import { jsonText, parseJson } from '@cadastre/core/json';
import { fold } from '@cadastre/core/text';
import type { Engine } from '@cadastre/lake/query/engine';
import { type Expression, walk } from './syntax.ts';

const COMPARISON = /^COMPARE_/;

/**
 * A statement without its comments, and with `'?'` for every constant but those that are compared with one of the
 * `harmless` columns. A value can reach a personal column by any route, such as a join to a list of values.
 */
export async function withoutValues(
  engine: Engine,
  sql: string,
  harmless: ReadonlySet<string>,
): Promise<string | undefined> {
  const [[serialized] = []] = await engine.texts('SELECT json_serialize_sql($1::VARCHAR)', [sql]);
  const tree = parseJson(String(serialized));
  const aliases = new Set<string>();
  walk(tree, ({ alias, aliases: listed, column_name_alias, rename_list, replace_list }) => {
    const renamed = [rename_list, replace_list].flat().flatMap((one) => Object.values(one ?? {}));
    for (const name of [alias, listed, column_name_alias, renamed].flat())
      if (typeof name === 'string') aliases.add(fold(name));
  });
  const isHarmless = ({ column_names }: Expression): boolean => {
    const name = fold(column_names?.at(-1) ?? '');
    return harmless.has(name) && !aliases.has(name);
  };
  const kept = new Set<unknown>();
  walk(tree, (node) => {
    const { type = '', left, right, input, lower, upper, children = [] } = node as unknown as Expression;
    if (type === 'LIMIT_MODIFIER') kept.add(node.limit).add(node.offset);
    if (node.group_expressions) for (const position of node.group_expressions as unknown[]) kept.add(position);
    if ('null_order' in node) kept.add(node.expression);
    const operands = [left, right, input, lower, upper, ...children].flatMap(
      (one) => (one?.class === 'CAST' ? one.child : one) ?? [],
    );
    const [column, ...others] = operands.filter((one) => one.class !== 'CONSTANT');
    if (COMPARISON.test(type) && column && others.length === 0 && isHarmless(column))
      for (const one of operands) kept.add(one);
    if (node.class === 'CONSTANT' && !kept.has(node))
      node.value = { type: { id: 'VARCHAR', type_info: null }, is_null: false, value: '?' };
  });
  const [[text] = []] = await engine.texts('SELECT json_deserialize_sql($1::JSON)', [jsonText(tree)]);
  return text ?? undefined;
}
