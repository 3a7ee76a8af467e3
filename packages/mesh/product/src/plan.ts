import { type Column, findColumn, kindOf, requireColumn, unknownColumn } from '@cadastre/contract/columns';
import {
  type Contract,
  contractSchema,
  type Field,
  fieldSchema,
  freshnessSchema,
  ROW_REFINEMENT,
  relationshipSchema,
  retentionSchema,
} from '@cadastre/contract/contract';
import { type ColumnSource, MODES } from '@cadastre/contract/manifest';
import { questionSchema } from '@cadastre/contract/question';
import { readOptionsShape } from '@cadastre/contract/read-options-schema';
import { ruleProblems } from '@cadastre/contract/rules';
import { normalType, unknownType } from '@cadastre/contract/type-names';
import { check, type Path, type Problem, problemsError } from '@cadastre/core/problems';
import { fold, sameName } from '@cadastre/core/text';
import { type KeyColumn, keyColumnNamed, sourceOf } from '@cadastre/cost/key';
import { fileLayoutOf, type TableLayout } from '@cadastre/cost/layout';
import { isLocation, LOCATION_FORMS } from '@cadastre/storage/schemes';
import { z } from 'zod';
import type { Product } from './define.ts';
import { zodField } from './zod-fields.ts';

/** A column of the row schema, written or not. */
export interface RowColumn extends Column {
  readonly field: Field;
  readonly takes: string;
  readonly acceptsNull: boolean;
  /** Where the definition declares them. */
  readonly sources?: readonly ColumnSource[];
}

/** What a product takes over from its inputs. */
export interface Inherited {
  /** For each of its columns that is personal for that reason, the input's column. */
  readonly personal: ReadonlyMap<string, string>;
  readonly classification?: string;
}

/** A product whose definition has been checked. */
export interface Plan extends TableLayout {
  readonly product: Product;
  readonly contract: Contract;
  readonly rowColumns: readonly RowColumn[];
  readonly columns: readonly Column[];
  readonly dimensions: readonly RowColumn[];
  /** The same definition, checked again with what it inherits. */
  inheriting(inherited: Inherited): Plan;
}

const names = z.array(z.string()).optional();
const name = z
  .string()
  .regex(
    /^[\p{L}\p{N}][\p{L}\p{N}_.-]{0,99}$/u,
    'Use up to 100 letters, digits, _, . and -, with a letter or digit first.',
  );

function isRows(rows: unknown): boolean {
  if (typeof rows === 'function') return true;
  if (typeof rows !== 'object' || rows === null) return false;
  const { file, sql } = rows as Record<string, unknown>;
  return (
    Symbol.iterator in rows || Symbol.asyncIterator in rows || (typeof file === 'string') !== (typeof sql === 'string')
  );
}

const fileRowsSchema = z.strictObject({ file: z.string(), ...readOptionsShape });

const definitionSchema = z.strictObject({
  name,
  owner: z.string().min(1),
  description: z.string().optional(),
  subject: z.string().min(1).optional(),
  schema: z.custom((value) => (value as z.ZodType)?.def?.type === 'object', 'Use z.object({ … }) from zod 4.'),
  partitionKey: names,
  orderBy: names,
  rowGroupRows: z.number().optional(),
  fileRows: z.number().optional(),
  bloomFilters: names,
  dimensions: names,
  omit: names,
  inputs: names,
  uses: z.record(z.string(), z.array(z.string())).optional(),
  ...contractSchema.pick({
    contact: true,
    status: true,
    tags: true,
    waiver: true,
    deprecated: true,
    deprecatedVersions: true,
    erasures: true,
    rules: true,
    anomalies: true,
  }).shape,
  uniqueKeys: contractSchema.shape.unique_keys,
  rowCount: contractSchema.shape.row_count,
  mode: z.enum(MODES).optional(),
  location: z.string().refine(isLocation, `Give ${LOCATION_FORMS}.`).optional(),
  classification: z.string().min(1).optional(),
  tableType: z.enum(['event', 'snapshot']).optional(),
  freshness: freshnessSchema.optional(),
  relationships: z.array(relationshipSchema).optional(),
  retention: retentionSchema.optional(),
  questions: z.record(z.string(), questionSchema).optional(),
  rows: z.custom(isRows, 'Use an iterable, a function that gives one, { file: "…" } or { sql: "…" }.'),
});

/** The keys of a contract that a definition spells otherwise. */
const OWN_KEYS: Readonly<Record<string, string>> = { unique_keys: 'uniqueKeys', row_count: 'rowCount' };

/** Reads `madeFrom`, or gives what is wrong with it. An input's name may have dots of its own. */
function declaredSources(madeFrom: unknown, inputs: readonly string[]): ColumnSource[] | string {
  const sources: ColumnSource[] = [];
  for (const text of [madeFrom].flat().map(String)) {
    const input = inputs.filter((one) => fold(text).startsWith(`${fold(one)}.`)).sort((a, b) => b.length - a.length)[0];
    if (input === undefined)
      return `"${text}" is no column of an input. Write it as orders.email, with orders among the inputs.`;
    sources.push({ input, column: text.slice(input.length + 1) });
  }
  return sources;
}

function rowColumnsOf({ schema, inputs = [] }: Product, { personal }: Inherited, problems: Problem[]): RowColumn[] {
  const columns: RowColumn[] = [];
  const seen = new Set<string>();
  for (const [column, type] of Object.entries<z.ZodType>(schema.shape)) {
    const report = (message: string, below: Path = []): number =>
      problems.push({ path: ['schema', column, ...below], message });
    const { field, madeFrom, ...taking } = zodField(column, type);
    const checked = check(fieldSchema, personal.has(column) ? { ...field, is_pii: true } : field);
    const sources = madeFrom === undefined ? undefined : declaredSources(madeFrom, inputs);
    if (typeof sources === 'string') report(sources, ['madeFrom']);
    const reading = { ...taking, sources: typeof sources === 'string' ? undefined : sources };
    if (field.data_type === undefined) {
      report("This schema has no column type of its own. Give it one with .meta({ data_type: 'VARCHAR' }).");
    } else if ('problems' in checked) {
      for (const { path, message } of checked.problems) report(message, path);
    } else {
      const dataType = normalType(checked.value.data_type);
      if (!dataType) report(unknownType(checked.value.data_type));
      else if (seen.has(fold(column))) report('Another column differs from this only in case. Rename one.');
      else columns.push({ name: column, type: dataType, field: { ...checked.value, data_type: dataType }, ...reading });
      seen.add(fold(column));
    }
  }
  return columns;
}

/** Checks a definition, and throws one error with every mistake in it. */
export function planOf(
  definition: unknown,
  placeOf: (path: Path) => string,
  inherited: Inherited = { personal: new Map() },
): Plan {
  const checked = check(definitionSchema, definition);
  if ('problems' in checked) throw problemsError(checked.problems, placeOf);
  const product = definition as Product;
  const problems: Problem[] = [];
  const rowColumns = rowColumnsOf(product, inherited, problems);
  for (const input of Object.keys(product.uses ?? {}).filter((one) => !product.inputs?.includes(one)))
    problems.push({
      path: ['uses', input],
      message: `${input} is not among the inputs. Add it there, or take it out here.`,
    });
  const whyPersonal = (column: string): string => {
    const source = inherited.personal.get(column);
    return `${column} is personal data${source ? `, because it is made from ${source} and has no waiver` : ''}`;
  };
  const source = 'file' in product.rows && check(fileRowsSchema, product.rows);
  if (source && 'problems' in source)
    problems.push(...source.problems.map(({ path, message }) => ({ path: ['rows', ...path], message })));
  if (problems.length) throw problemsError(problems, placeOf);

  const pick = (
    option: 'omit' | 'partitionKey' | 'dimensions',
    objection?: (column: RowColumn, derived?: KeyColumn['derived']) => string | false,
  ) =>
    (product[option] ?? []).flatMap((wanted, i, all) => {
      const named = option === 'partitionKey' ? keyColumnNamed(rowColumns, wanted) : findColumn(rowColumns, wanted);
      const found: KeyColumn | { problem: string } = named ?? { problem: unknownColumn(rowColumns, wanted) };
      const message =
        'problem' in found
          ? found.problem
          : all.slice(0, i).some((other) => sameName(other, wanted))
            ? `${wanted} is listed twice. Remove one.`
            : objection?.(requireColumn(rowColumns, sourceOf(found).name), found.derived);
      if (message) problems.push({ path: [option, i], message });
      return 'problem' in found ? [] : found;
    });
  const unfit = ({ name, type, field }: RowColumn): string | false =>
    field.is_pii
      ? `${whyPersonal(name)}, and its values would appear in the manifest. Use another column.`
      : kindOf(type) === 'other' && `${name} is ${type}. Use a column of text, numbers, booleans or times.`;
  const omitted = pick('omit');
  const key = pick('partitionKey', (column, derived) =>
    omitted.includes(column)
      ? `${column.name} is also in omit. Take it out of one of them.`
      : typeof derived?.transform !== 'number' && unfit(column),
  );
  const dimensions = (product.dimensions ? pick('dimensions', unfit) : key).flatMap(
    ({ name }) => findColumn(rowColumns, name) ?? [],
  );
  const written = rowColumns.filter((column) => !omitted.includes(column));
  if (written.every((column) => key.includes(column))) {
    problems.push({ path: ['partitionKey'], message: 'No column is left for the files. Keep one out of the key.' });
  }
  const layout = fileLayoutOf(written, key, product);
  if ('problems' in layout) problems.push(...layout.problems);
  const { retention, questions = {} } = product;
  const ages = [...dimensions, ...key.filter(({ derived }) => typeof derived?.transform === 'string')];
  if (product.mode === 'partitions' && !product.partitionKey?.length)
    problems.push({ path: ['mode'], message: 'With no partitionKey, every publish would replace all rows. Add one.' });
  if (retention && !findColumn(ages, retention.column)) {
    problems.push({
      path: ['retention', 'column'],
      message: `Use one of the dimensions, or a period of the key. ${unknownColumn(ages, retention.column)}`,
    });
  }
  for (const [question, { select, where = {}, forEach = [] }] of Object.entries(questions)) {
    for (const used of [...select, ...Object.keys(where), forEach].flat()) {
      if (!findColumn(written, used))
        problems.push({ path: ['questions', question], message: unknownColumn(written, used) });
    }
    for (const { name } of Object.keys(where)
      .flatMap((used) => findColumn(written, used) ?? [])
      .filter(({ field }) => field.is_pii)) {
      const message = `${whyPersonal(name)}, and this value would appear in the manifest. Write forEach: '${name}'.`;
      problems.push({ path: ['questions', question, 'where', name], message });
    }
  }

  const fields = written.map(({ field }) => field);
  // A contract has no place for a rule on the whole row, so its first field says that there is one.
  if (fields[0] && product.schema.def.checks?.length)
    fields[0].not_carried = [...(fields[0].not_carried ?? []), ROW_REFINEMENT];
  const contract: Contract = {
    entity: product.name,
    description: product.description ?? product.schema.description,
    owner: product.owner,
    contact: product.contact,
    status: product.status,
    tags: product.tags && [...product.tags],
    classification: inherited.classification ?? product.classification,
    waiver: product.waiver,
    deprecated: product.deprecated || undefined,
    deprecatedVersions: product.deprecatedVersions,
    erasures: product.erasures && [...product.erasures],
    sources: { lakehouse: { table: product.name, table_type: product.tableType } },
    lineage: { upstream: [...(product.inputs ?? [])] },
    fields,
    freshness: product.freshness,
    relationships: product.relationships && [...product.relationships],
    unique_keys: checked.value.uniqueKeys,
    row_count: product.rowCount,
    rules: checked.value.rules,
    anomalies: product.anomalies,
    retention: product.retention,
  };
  // What `validate` would refuse of the manifest.
  for (const { path, message } of ruleProblems(contract)) {
    const [key, index, ...below] = path;
    const column = key === 'fields' && index !== undefined ? [fields[Number(index)]?.name ?? '', ...below] : [];
    const own = OWN_KEYS[String(key)];
    problems.push({ path: key === 'fields' ? ['schema', ...column] : own ? path.with(0, own) : path, message });
  }
  if (problems.length) throw problemsError(problems, placeOf);
  const columns = written.map(({ name, type }) => ({ name, type }));
  return {
    product,
    contract,
    rowColumns,
    columns,
    key,
    ...layout,
    dimensions,
    inheriting: (more) => planOf(definition, placeOf, more),
  };
}
