import { type Column, findColumn, isNested, kindOf, namesOf } from '@cadastre/contract/columns';
import { sameName } from '@cadastre/core/text';
import { derivedValue } from '@cadastre/cost/derive';
import type { KeyColumn } from '@cadastre/cost/key';
import type { Term } from '@cadastre/cost/key-search';
import { termsOf } from '@cadastre/cost/key-terms';
import type { ColumnProfile } from '@cadastre/cost/layouts/encoding';
import type { Dimension } from '@cadastre/cost/layouts/moves';
import type { RankedColumn } from '@cadastre/cost/layouts/ranks';
import { leavesOf } from '@cadastre/cost/predicate';
import { identifier } from '@cadastre/lake/query/quote';
import type { Case } from '../case.ts';
import type { Sample } from '../sample.ts';
import type { Query } from '../workload.ts';

const FIRST_ROWS = 16_384;

/** The bytes of a value that is stored as it is, for the types that have neither eight nor a length of their own. */
const WIDTHS: [RegExp, number][] = [
  [/^BOOLEAN$/, 1 / 8],
  [/^(U?(TINYINT|SMALLINT|INTEGER)|FLOAT|DATE|DECIMAL\(\d,.*)$/, 4],
  [/^(UUID|U?HUGEINT|INTERVAL|DECIMAL\((19|[23]\d),.*)$/, 16],
];

function plainBytesSql({ name, type }: Column): string {
  const value = identifier(name);
  if (isNested(type) || /^(VARCHAR|JSON|BLOB|VARIANT)$/.test(type)) return `strlen(CAST(${value} AS VARCHAR)) + 4`;
  return `CASE WHEN ${value} IS NOT NULL THEN ${WIDTHS.find(([types]) => types.test(type))?.[1] ?? 8} END`;
}

/** The count of equally likely values, at least, of which so many draws give so many different ones. */
function valuesBehind(seen: number, draws: number): number {
  let values = seen;
  for (let step = 0; step < 200; step++) values = seen / (1 - Math.exp(-draws / values));
  return values;
}

/** The size of each column's values and how many different ones it has, judged by the table's first rows. */
export async function firstRows(
  { rows }: Case,
  columns: readonly Column[],
): Promise<Map<string, Omit<ColumnProfile, 'isPersonal'>>> {
  const measures = columns.flatMap((column) => [
    `avg(coalesce(${plainBytesSql(column)}, 0))`,
    `count(DISTINCT hash(${identifier(column.name)}))`,
  ]);
  const first = `FROM (${await rows.relation(namesOf(columns))}) LIMIT ${FIRST_ROWS}`;
  const [found = []] = await rows.engine.texts(`SELECT ${[...measures, 'count(*)']} FROM (${first})`);
  return new Map(
    columns.map(({ name }, i) => {
      const [plainBytes, seen] = [Number(found[2 * i]), Number(found[2 * i + 1])];
      return [name, { plainBytes, values: Math.min(rows.count, valuesBehind(seen, Number(found.at(-1)))) }];
    }),
  );
}

export async function rankedColumns(
  sample: Sample,
  columns: readonly Column[],
  queries: readonly Query[],
): Promise<RankedColumn[]> {
  const leaves = queries.flatMap(({ predicate }) => leavesOf(predicate));
  const ranked: RankedColumn[] = [];
  for (const column of columns) {
    const constants = leaves.flatMap((leaf) =>
      leaf.kind === 'compare' && leaf.column === column.name ? leaf.value : [],
    );
    ranked.push(await sample.ranksOf(column, [...new Set(constants)]));
  }
  return ranked;
}

/** Chao's estimate: the more values a sample has once, and the fewer twice, the more there are that it lacks. */
export function valuesIn({ ranks, size }: RankedColumn, weight: number): number {
  const counts = new Int32Array(size + 1);
  for (const rank of ranks) (counts[rank] as number)++;
  let [seen, once, twice] = [0, 0, 0];
  for (const count of counts) {
    if (count > 0) seen++;
    if (count === 1) once++;
    if (count === 2) twice++;
  }
  return Math.round(seen + Math.min((weight - 1) * once, (once * (once - 1)) / (2 * (twice + 1))));
}

export function dimensionOf({ personal, workload }: Case, column: Column, values: number, maxFiles: number): Dimension {
  const isPersonal = personal.some((name) => sameName(name, column.name));
  const terms = termsOf(column, values, workload.queries, isPersonal);
  const isKey = values <= maxFiles && kindOf(column.type) !== 'float';
  const keys = [...terms.filter(({ derived }) => derived), ...terms.filter(({ derived }) => !derived && isKey)];
  const isLookedUp = workload.queries.some(({ predicate }) =>
    leavesOf(predicate).some((leaf) => leaf.kind === 'compare' && leaf.op === '=' && leaf.column === column.name),
  );
  return { column, values, keys, isLookedUp };
}

/** A term from a finer one of the same column, if it follows from that. */
function coarsened(fine: Term, column: KeyColumn): Term | undefined {
  const [from, to] = [fine.column.derived, column.derived];
  if (!from || !to || from.source.name !== to.source.name) return undefined;
  const { transform } = to;
  const isBucket =
    typeof transform === 'number' && typeof from.transform === 'number' && from.transform % transform === 0;
  if (!isBucket && !(from.transform === 'day' && typeof transform === 'string')) return undefined;
  const coarse = fine.values.map((value) => {
    if (value === null) return null;
    return isBucket
      ? String(Number(value) % transform)
      : (derivedValue({ source: fine.column, transform }, value) ?? null);
  });
  const values = [...new Set(coarse)];
  const places = new Map(values.map((value, i) => [value, i]));
  const codes = coarse.map((value) => places.get(value) ?? 0);
  return { column, values, codes: fine.codes.map((code) => codes[code] as number) };
}

/** The values of derived columns in the sample. `columns` has the coarser of a column's terms first. */
export async function derivedTerms(sample: Sample, columns: readonly KeyColumn[]): Promise<Term[]> {
  const terms: Term[] = [];
  for (const column of columns.toReversed()) {
    if (
      !column.derived ||
      findColumn(
        terms.map((term) => term.column),
        column.name,
      )
    )
      continue;
    const known = terms.reduce<Term | undefined>((found, fine) => found ?? coarsened(fine, column), undefined);
    terms.push(known ?? (await sample.termOf(column)));
  }
  return terms;
}
