import type { NamedStore } from '@cadastre/advisor/arrangements';
import { type Column, findColumn, namesOf } from '@cadastre/contract/columns';
import { at, groupBy } from '@cadastre/core/collections';
import { type RankedColumn, rankTest, rowCounter } from '@cadastre/cost/layouts/ranks';
import type { ReadQuery } from '@cadastre/cost/layouts/reading';
import { ANYTHING, columnsIn, type Predicate, predicateOf } from '@cadastre/cost/predicate';
import { keyTest } from '@cadastre/cost/prune';
import { predicateSql } from '@cadastre/lake/query/key-sql';
import { identifier, literal } from '@cadastre/lake/query/quote';
import type { Case } from '../case.ts';
import type { Query } from '../workload.ts';

/** A query that selects fewer rows of the sample is counted in the table. */
const LEAST_MATCHES = 16;
/** Each such count that looks up no value tests every row, so only this many are made. */
const MOST_SCANS = 16;

type Equality = Extract<Predicate, { kind: 'compare' }>;

function conjuncts(predicate: Predicate): Predicate[] {
  const isPlain = 'of' in predicate && (predicate.kind === 'and' || predicate.of.length === 1);
  return isPlain ? predicate.of.flatMap(conjuncts) : [predicate];
}

/** The conditions that every matching row passes by having one of some values in one column. */
function lookUpsIn(predicate: Predicate): [Equality, ...Equality[]][] {
  return conjuncts(predicate).flatMap((part) => {
    const leaves = 'of' in part ? part.of : [part];
    const equalities = leaves.filter((leaf): leaf is Equality => leaf.kind === 'compare' && leaf.op === '=');
    const byColumn = [...groupBy(equalities, ({ column }) => column).values()];
    return equalities.length === leaves.length && byColumn.length === 1 ? byColumn : [];
  });
}

/** A predicate for the rows of one store, which all have its value of the column that splits the stores. */
function within(predicate: Predicate, splitBy: Column | undefined, store: NamedStore): Predicate {
  if (!splitBy) return predicate;
  if ('of' in predicate) return { ...predicate, of: predicate.of.map((part) => within(part, splitBy, store)) };
  if (!findColumn([splitBy], predicate.column)) return predicate;
  return keyTest([splitBy], predicate)([store.value]) ? ANYTHING : { kind: 'or', of: [] };
}

interface Rare {
  readonly predicate: Predicate;
  /** Its most selective look-up. */
  readonly lookUp?: readonly Equality[];
}

/** Counts in one pass, in which a hash of the values that are looked up rules out nearly every row. */
async function countRare({ rows, splitBy }: Case, store: NamedStore, rare: readonly Rare[]): Promise<number[]> {
  if (rare.length === 0) return [];
  const sqlOf = (predicate: Predicate): string => predicateSql(predicate, rows.columns);
  const byColumn = groupBy(
    rare.flatMap(({ lookUp = [] }) => lookUp),
    ({ column }) => column,
  );
  const guards = [
    ...[...byColumn].map(([name, own]) => `${identifier(name)} IN (${own.map(({ value }) => literal(value))})`),
    ...rare.flatMap(({ predicate, lookUp }) => (lookUp ? [] : sqlOf(predicate))),
  ];
  const isOwn = sqlOf(splitBy ? predicateOf([{ column: splitBy.name, values: [store.value] }]) : ANYTHING);
  const names = [...rare.flatMap(({ predicate }) => columnsIn(predicate)), ...(splitBy ? [splitBy.name] : [])];
  const [counts = []] = await rows.engine.texts(
    `SELECT ${rare.map(({ predicate }) => `count(*) FILTER (${sqlOf(predicate)})`)} ` +
      `FROM (${await rows.relation(names)}) WHERE ${isOwn} AND (${guards.join(' OR ')})`,
  );
  return counts.map(Number);
}

/** The queries as they read one store, with the rows that each selects. One that skips the store runs no times. */
export async function readQueries(
  subject: Case,
  store: NamedStore,
  queries: readonly Query[],
  sample: { readonly columns: readonly RankedColumn[]; readonly sampleRows: number; readonly rows: number },
): Promise<ReadQuery[]> {
  const { splitBy, format, rows } = subject;
  const counter = rowCounter(sample.columns, sample.sampleRows);
  const matchesOf = (predicate: Predicate): number => counter(rankTest(predicate, sample.columns));
  const weight = sample.rows / sample.sampleRows || 1;
  let scans = 0;
  const sampled = queries.map((query) => {
    const predicate = within(query.predicate, splitBy, store);
    const times = !splitBy || keyTest([splitBy], query.predicate)([store.value]) ? query.times : 0;
    const lookUps = lookUpsIn(predicate)
      .map((of) => ({ of, matches: matchesOf({ kind: 'or', of }) }))
      .sort((a, b) => a.matches - b.matches);
    const [matches, lookUp] = [matchesOf(predicate), lookUps[0]?.of];
    const isRare = times > 0 && weight > 1 && matches < LEAST_MATCHES && (lookUp !== undefined || scans++ < MOST_SCANS);
    return { predicate, times, lookUps, lookUp, matches, isRare };
  });
  const rare = sampled.filter(({ isRare }) => isRare);
  const counts = await countRare(subject, store, rare);
  return sampled.map((one, i): ReadQuery => {
    const { predicate, times, lookUps, matches } = one;
    const filtered = columnsIn(predicate);
    const read = format === 'row' ? namesOf(rows.columns) : at(queries, i).columns;
    return {
      ...{ predicate, times, filtered },
      projected: read.filter((name) => !filtered.includes(name) && name !== splitBy?.name),
      selectedRows: counts[rare.indexOf(one)] ?? (matches || (weight > 1 && times > 0 ? 0.5 : 0)) * weight,
      // DuckDB asks a Bloom filter for one value, and not for a list.
      lookUps: lookUps.flatMap(({ of, matches: own }) =>
        of.length === 1 ? { column: of[0].column, share: own / sample.sampleRows || 0 } : [],
      ),
    };
  });
}
