import { strictnessOf } from '@cadastre/contract/classification';
import { findColumn, namesOf, unknownColumn } from '@cadastre/contract/columns';
import { deprecatedParts, deprecationText } from '@cadastre/contract/deprecation';
import type { ColumnLineage, ColumnSource } from '@cadastre/contract/manifest';
import { distinct } from '@cadastre/core/collections';
import { InputError } from '@cadastre/core/errors';
import { few, fold, sameName } from '@cadastre/core/text';
import type { Engine } from '@cadastre/lake/query/engine';
import { ColumnTrace } from '@cadastre/sql/column-lineage';
import { parseQuery } from '@cadastre/sql/syntax';
import type { ResolvedInput } from './inputs.ts';
import type { Plan } from './plan.ts';
import { statementOf } from './rows/source.ts';

type Trace = Pick<ColumnTrace, 'referred' | 'sourcesOf'>;

/** Of SQL that the parser gives no tree for, every column is taken to be made from every other. */
async function traceOf(engine: Engine, sql: string, inputs: readonly ResolvedInput[]): Promise<Trace> {
  const tables = inputs.map(({ version, columns }) => ({ name: version.name, columns }));
  const tree = await parseQuery(engine, statementOf(sql)).catch(() => undefined);
  const all = tables.flatMap(({ name: input, columns }) => columns.map(({ name }) => ({ input, column: name })));
  return tree ? new ColumnTrace(tree, tables) : { referred: all, sourcesOf: () => all };
}

/** `sources` also has the columns that are not written. */
async function lineageOf(
  engine: Engine,
  { product, rowColumns }: Plan,
  inputs: readonly ResolvedInput[],
): Promise<ColumnLineage> {
  const trace =
    'sql' in product.rows && inputs.length > 0 ? await traceOf(engine, product.rows.sql, inputs) : undefined;
  const sources = rowColumns.flatMap(({ name, sources: declared }) =>
    trace || declared ? [[name, distinct([...(declared ?? []), ...(trace?.sourcesOf(name) ?? [])])] as const] : [],
  );
  const declared = Object.entries(product.uses ?? {}).flatMap(([input, columns]) =>
    columns.map((column) => ({ input, column })),
  );
  const used: ColumnSource[] = [...declared, ...(trace?.referred ?? []), ...sources.flatMap(([, own]) => own)];
  const inputOf = (name: string): ResolvedInput | undefined => inputs.find(({ version }) => version.name === name);
  for (const { input, column } of used) {
    const columns = inputOf(input)?.columns;
    if (columns?.length && !findColumn(columns, column))
      throw new InputError(
        `${product.name} uses a column that ${input} does not have. ${unknownColumn(columns, column)}`,
      );
  }
  const isKnown = (input: string): boolean =>
    (trace ? inputOf(input) !== undefined : sources.length === rowColumns.length) ||
    product.uses?.[input] !== undefined;
  const uses = (product.inputs ?? []).filter(isKnown).map((input) => [
    input,
    distinct(
      used.flatMap((one) => (one.input === input ? one.column : [])),
      fold,
    ).sort(),
  ]);
  return { uses: Object.fromEntries(uses), sources: Object.fromEntries(sources) };
}

function deprecations({ version: { name }, contract }: ResolvedInput, used: readonly string[]): string[] {
  return deprecatedParts(name, contract, used).map(
    ([what, one]) => `it uses ${what}, which ${deprecationText(one, new Date())}`,
  );
}

/**
 * Works out which columns a product is made from, and passes their marks on: a column that shows a personal one's values
 * is personal, and the product is as restricted as its most restricted input, unless a waiver says why not.
 */
export async function governed(
  engine: Engine,
  plan: Plan,
  inputs: readonly ResolvedInput[],
  warn: (message: string) => void,
): Promise<{ plan: Plan; columnLineage?: ColumnLineage }> {
  const { name, classification: own, waiver } = plan.product;
  const { uses, sources } = await lineageOf(engine, plan, inputs);
  const marked = inputs.flatMap(({ version, personal }) => personal.map((column) => ({ input: version.name, column })));
  const personal = new Map<string, string>();
  for (const { name: column, field } of plan.rowColumns.filter((one) => !one.field.waiver)) {
    const shown = sources[column]?.filter(({ isIndirect }) => !isIndirect);
    const source = marked.find((mark) =>
      shown
        ? shown.some((one) => one.input === mark.input && sameName(one.column, mark.column))
        : sameName(mark.column, column),
    );
    if (source && !field.is_pii) personal.set(column, `${source.input}.${source.column}`);
  }
  const [strictest] = inputs.toSorted(
    (a, b) => strictnessOf(b.contract?.classification) - strictnessOf(a.contract?.classification),
  );
  const theirs = strictest?.contract?.classification;
  const classification = !waiver && strictnessOf(theirs) > strictnessOf(own) ? theirs : undefined;

  const unplaced = marked.filter(
    ({ input, column }) =>
      (uses[input]?.some((one) => sameName(one, column)) ?? true) && !findColumn(plan.rowColumns, column),
  );
  const isPartial = Object.keys(sources).length < plan.rowColumns.length;
  const notes = [
    ...(classification && own
      ? [
          `it is ${classification}, as its input ${strictest?.version.name} is, and not ${own}. To keep it ${own}, give the reason as its waiver`,
        ]
      : []),
    ...(isPartial && unplaced.length
      ? [
          `it may use the personal ${few(unplaced.map(({ input, column }) => `${input}.${column}`))}. Say what its columns are made from with .meta({ madeFrom }), or what it needs with uses`,
        ]
      : []),
    ...inputs.flatMap((input) => deprecations(input, uses[input.version.name] ?? namesOf(plan.rowColumns))),
  ];
  for (const note of notes) warn(`${name}: ${note}.`);
  const written = Object.entries(sources).filter(([column]) => findColumn(plan.columns, column));
  return {
    plan: personal.size > 0 || classification ? plan.inheriting({ personal, classification }) : plan,
    columnLineage:
      Object.keys(uses).length + written.length > 0 ? { uses, sources: Object.fromEntries(written) } : undefined,
  };
}
