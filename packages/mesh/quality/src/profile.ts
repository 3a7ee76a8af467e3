import { type Column, isNumeric, kindOf } from '@cadastre/contract/columns';
import { type Field, RARE_PERCENT } from '@cadastre/contract/contract';
import { at } from '@cadastre/core/collections';
import { type Engine, engineFailure } from '@cadastre/lake/query/engine';
import { identifier, literal } from '@cadastre/lake/query/quote';
import { relationOf } from '@cadastre/lake/query/relation';
import type { Surveyed } from '@cadastre/lake/survey/survey-path';
import { countOf } from './checks/table-reader.ts';
import { PERSONAL_SHAPES, soundsPersonal, wordsOf } from './personal.ts';

const MOST_LISTED = 10;
/** Each listed value has to be seen this often on average, or the list is more likely a sample than a rule. */
const LEAST_REPEATS = 10;
const SHAPE_ROWS = 10_000;

export interface Profile {
  readonly field: Field;
  /** Why the column is marked as personal. */
  readonly personal?: string;
}

export const isKeyName = (name: string): boolean => /\b(id|uuid|guid|key)$/.test(wordsOf(name));

function semanticType({ name, type }: Column, isListed: boolean): string | undefined {
  if (isKeyName(name)) return 'identifier';
  if (isListed) return 'category';
  const kind = kindOf(type);
  return isNumeric(type) ? 'measure' : kind === 'date' || kind === 'timestamp' ? kind : undefined;
}

async function personalReason(engine: Engine, rows: string, { name, type }: Column): Promise<string | undefined> {
  if (type !== 'BOOLEAN' && soundsPersonal(name)) return 'its name suggests personal data';
  if (type !== 'VARCHAR') return undefined;
  const shapes = Object.entries(PERSONAL_SHAPES);
  const counts = shapes.map(([, pattern]) => countOf(`regexp_matches(v, ${literal(pattern)})`));
  const sample = `SELECT ${identifier(name)} AS v FROM ${rows} WHERE ${identifier(name)} IS NOT NULL LIMIT ${SHAPE_ROWS}`;
  const [seen, ...found] = at(await engine.texts(`SELECT count(*), ${counts.join(', ')} FROM (${sample})`), 0).map(
    Number,
  );
  const shape = shapes.find((_, i) => at(found, i) * 10 > Number(seen));
  return shape && `its values look like ${shape[0]}`;
}

/** A field for each column, which promises only what the data keeps today. `known` columns are personal already. */
export async function profile(engine: Engine, table: Surveyed, known: readonly string[] = []): Promise<Profile[]> {
  const { columns, rows: total, partitionKey } = table.survey;
  const rows = `(${await relationOf(engine, table)})`;
  const ask = (sql: string) =>
    engine.texts(sql).catch((error) => Promise.reject(engineFailure(error, 'The rows cannot be read')));
  const aggregates = columns.flatMap(({ name, type }) => [
    `count(${identifier(name)})`,
    type === 'VARCHAR' ? `approx_count_distinct(${identifier(name)})` : 'NULL',
  ]);
  const counts = at(await ask(`SELECT ${aggregates.join(', ')} FROM ${rows}`), 0);
  const profiles: Profile[] = [];
  for (const [i, column] of columns.entries()) {
    const name = identifier(column.name);
    const [present, about] = [Number(counts[2 * i]), Number(counts[2 * i + 1] ?? Infinity)];
    const personal = known.includes(column.name) ? 'its contract says so' : await personalReason(engine, rows, column);
    // New partitions bring new values, and so do keys.
    const isOpen = personal || isKeyName(column.name) || partitionKey.includes(column.name) || about > 2 * MOST_LISTED;
    const values = isOpen ? [] : await ask(`SELECT DISTINCT ${name} FROM ${rows} WHERE ${name} IS NOT NULL ORDER BY 1`);
    const isListed = values.length > 1 && values.length <= MOST_LISTED && present >= LEAST_REPEATS * values.length;
    const [[different] = []] =
      isKeyName(column.name) && present > 1 ? await ask(`SELECT count(DISTINCT ${name}) FROM ${rows}`) : [];
    const isNullable =
      present < total ||
      total === 0 ||
      table.survey.findings.some(({ message }) => message.startsWith(`column ${column.name} is missing`));
    const field: Field = {
      name: column.name,
      data_type: column.type,
      semantic_type: personal ? undefined : semanticType(column, isListed),
      is_nullable: isNullable,
      null_expectation: !isNullable
        ? undefined
        : total > 0 && (total - present) * 100 <= total * RARE_PERCENT
          ? 'rare'
          : 'common',
      is_pii: personal ? true : undefined,
      unique: Number(different) === total || undefined,
      constraints: isListed ? { enum: values.map(([value]) => String(value)) } : undefined,
    };
    profiles.push({ field, personal });
  }
  return profiles;
}
