import { type Column, findColumn, namesOf } from '@cadastre/contract/columns';
import { combineOptions, type ReadOptions } from '@cadastre/contract/read-options';
import { readOptionsOf } from '@cadastre/contract/read-options-schema';
import { InputError, messageOf } from '@cadastre/core/errors';
import { nearest } from '@cadastre/core/suggest';
import { few, sameName } from '@cadastre/core/text';
import { inlined } from '@cadastre/cost/file-index';
import { respellingOf } from '@cadastre/lake/files/text/respelling';
import { type Needed, named } from '@cadastre/lake/query/demand';
import type { Engine } from '@cadastre/lake/query/engine';
import { createViewsFor, UNKNOWN_USE } from '@cadastre/lake/query/needed-columns';
import { chooseOptimizers } from '@cadastre/lake/query/optimizers';
import { cast, identifier, literal } from '@cadastre/lake/query/quote';
import { unionRelation } from '@cadastre/lake/query/union';
import { noteFindings } from '@cadastre/lake/survey/notes';
import { type Surveyed, surveyPath } from '@cadastre/lake/survey/survey-path';
import { absoluteLocation } from '@cadastre/storage/schemes';
import { readOptionsAt } from '@cadastre/workspace/read-options';
import type { Workspace } from '@cadastre/workspace/workspace';
import type { FileRows } from '../define.ts';
import type { ResolvedInput } from '../inputs.ts';
import type { Plan } from '../plan.ts';
import { spelledType } from './convert.ts';
import type { Input } from './typed-sql.ts';

/** What a product's rows are read with. */
export interface Surroundings {
  /** The product's folder. */
  readonly folder: string;
  readonly workspace?: Workspace;
  readonly inputs: readonly ResolvedInput[];
  warn(message: string): void;
}

export interface TableSource {
  readonly relation: string;
  /** For each column of the schema, where it is in the relation. */
  readonly values: readonly Input[];
  /** SQL may give its rows in another order each time, which would change the fingerprint. */
  readonly isOrdered: boolean;
}

export type Source = TableSource | { readonly items: AsyncIterable<unknown> };

interface Selected {
  readonly relation: string;
  readonly columns: readonly Column[];
}

export function fileOf(
  rows: FileRows,
  { folder, workspace }: Surroundings,
): { location: string; options: ReadOptions } {
  const location = absoluteLocation(rows.file, folder);
  return {
    location,
    options: combineOptions(workspace ? readOptionsAt(workspace, location) : {}, readOptionsOf(rows)),
  };
}

export const statementOf = (sql: string): string => `${sql.trim().replace(/;+$/, '')}\n`;

async function fromFile(engine: Engine, plan: Plan, rows: FileRows, surroundings: Surroundings): Promise<Selected> {
  const { location, options } = fileOf(rows, surroundings);
  // Text files are read as they were typed, and respelled for each column's schema: as text, 1.10 is not 1.1.
  const declared = plan.rowColumns.map(({ name, field }) => ({
    name,
    type: 'VARCHAR',
    isRequired: !field.is_nullable,
  }));
  const surveyed = await surveyPath(engine, location, { declared, options });
  const { columns, schemas, files } = await inlined(surveyed.survey);
  // What was guessed of a column gives way to its schema. What was guessed of lines decides which rows are published.
  const onLines = files.map((file) => ({ ...file, notes: file.notes?.filter(({ column }) => column === undefined) }));
  for (const { message } of noteFindings({ schemas, files: onLines }, 'csv')) {
    surroundings.warn(
      `${plan.product.name}: ${message}. In rows, an option such as --skip-last 1 is written skipLast: 1.`,
    );
  }
  const select = columns.map(({ name }) => {
    const wanted = findColumn(plan.rowColumns, name);
    const type = wanted && spelledType(wanted, plan.product.schema);
    const spelling = type && respellingOf(schemas, name, type);
    if (!spelling) return identifier(name);
    if (spelling.needs) {
      const choices = spelling.needs === 'decimal' ? "'.' or ','" : "'dmy' or 'mdy'";
      const cause = `column ${name} of ${rows.file} can be read in two ways`;
      throw new InputError(`${plan.product.name}: ${cause}. Add ${spelling.needs}: ${choices} to rows.`);
    }
    // What does not fit stays as it was typed, for the schema to refuse.
    const text = spelling.present(identifier(name));
    return `coalesce(${spelling.plain(text)}, ${text}) AS ${identifier(name)}`;
  });
  const relation = await unionRelation(engine, [surveyed], named(namesOf(plan.rowColumns)));
  return described(engine, `SELECT ${select.join(', ')} FROM (${relation})`);
}

export async function described(engine: Engine, relation: string): Promise<Selected> {
  const rows = await engine.texts(`DESCRIBE (${relation})`);
  return { relation, columns: rows.map(([name, type]) => ({ name: String(name), type: String(type) })) };
}

async function fromSql(
  engine: Engine,
  { product }: Plan,
  sql: string,
  { folder, inputs }: Surroundings,
): Promise<Selected> {
  const tables = new Map<string, Surveyed>();
  for (const { version, open } of inputs) tables.set(identifier(version.name), await open());
  const createViews = async (needed: Needed): Promise<void> => {
    for (const [name, table] of tables)
      await engine.run(`CREATE OR REPLACE VIEW ${name} AS ${await unionRelation(engine, [table], needed)}`);
  };
  await engine.run(`SET file_search_path = ${literal(folder)}`);
  const relation = statementOf(sql);
  await chooseOptimizers(engine, relation);
  await createViewsFor(engine, relation, UNKNOWN_USE, [...tables.values()], createViews);
  return described(engine, relation).catch((error) => {
    const table = /Table with name (.+?) does not exist/.exec(messageOf(error))?.[1];
    if (table === undefined) throw error;
    const fix = product.inputs?.some((input) => sameName(input, table))
      ? 'no product or scanned table has that name. Publish it, install its package, or scan it'
      : 'it is not among its inputs. Add it there, or correct the name';
    throw new InputError(`${product.name}: its SQL reads ${table}, and ${fix}.`);
  });
}

function valuesIn({ columns }: Selected, { rowColumns, product }: Plan, label: string): Input[] {
  return rowColumns.map((wanted) => {
    const column = findColumn(columns, wanted.name);
    if (column) return { sql: identifier(column.name), type: column.type };
    // An optional column may be absent, but one that is nearly there is more likely mistyped.
    const spare = namesOf(columns.filter(({ name }) => !findColumn(rowColumns, name)));
    const likely = nearest(wanted.name, spare);
    if (!likely && product.schema.shape[wanted.name].safeParse(undefined).success)
      return { sql: cast('NULL', 'VARCHAR'), type: 'VARCHAR' };
    const hint = likely ? `Did you mean "${likely}"?` : `It has: ${few(namesOf(columns), 12)}.`;
    throw new InputError(`${product.name}: ${label} has no column "${wanted.name}". ${hint}`);
  });
}

type Items = Iterable<unknown> | AsyncIterable<unknown>;

async function* itemsOf(rows: Items | (() => Items | Promise<Items>)): AsyncGenerator<unknown> {
  yield* typeof rows === 'function' ? await rows() : rows;
}

/** A product's rows, from whichever kind of source it has. */
export async function openSource(engine: Engine, plan: Plan, surroundings: Surroundings): Promise<Source> {
  const { rows } = plan.product;
  if (typeof rows === 'function' || Symbol.iterator in rows || Symbol.asyncIterator in rows)
    return { items: itemsOf(rows) };
  const isFile = 'file' in rows;
  const selected = await (isFile
    ? fromFile(engine, plan, rows, surroundings)
    : fromSql(engine, plan, rows.sql, surroundings));
  return {
    relation: selected.relation,
    values: valuesIn(selected, plan, isFile ? rows.file : 'its SQL'),
    isOrdered: isFile,
  };
}
