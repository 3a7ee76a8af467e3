import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { type Benchmark, BIN, medians, mustAgree, type Result, type Sample, timeProcess, within } from '../harness.ts';
import { scanAnew, writeLake } from '../lakes.ts';

const PARTITIONS = 10_000;
const VALUES = 1000;
/** The key's values have gaps, because DuckDB reads a list of consecutive integers as a range. */
const keyOf = (i: number): number => 3 * i;
const timeOf = (second: number): string =>
  new Date(Date.UTC(2024, 0, 1, 0, 0, second)).toISOString().slice(0, 19).replace('T', ' ');

/** Lists of 1,000 values, each beside the range that has the same rows in the same files. */
const valueLists: Benchmark = async (folder) => {
  if (!existsSync(join(folder, 'cadastre.yaml'))) await writeLake(folder, PARTITIONS, (i) => `events/u=${keyOf(i)}`);
  scanAnew(folder);
  const keys = Array.from({ length: VALUES }, (_, i) => keyOf(4000 + i));
  const times = Array.from({ length: VALUES }, (_, i) => timeOf(7000 + i));
  const [range, timeRange] = [`${keys[0]} AND ${keys.at(-1)}`, `'${times[0]}' AND '${times.at(-1)}'`];
  const around = `u BETWEEN ${keyOf(3500)} AND ${keyOf(5499)}`;

  const sql = (where: string) => (): Sample =>
    timeProcess(folder, [BIN, 'sql', `SELECT count(*) AS n, sum(id) AS total FROM events WHERE ${where}`, '--json']);
  const find = (filter: string) => (): Sample => timeProcess(folder, [BIN, 'find', filter, '--json']);
  const cases = [
    ['sql, IN on the key', sql(`u IN (${keys})`), sql(`u BETWEEN ${range}`)],
    ['sql, NOT IN on the key', sql(`${around} AND u NOT IN (${keys})`), sql(`${around} AND u NOT BETWEEN ${range}`)],
    ['sql, a chain of OR on the key', sql(keys.map((key) => `u = ${key}`).join(' OR ')), sql(`u BETWEEN ${range}`)],
    [
      'sql, IN on another column',
      sql(`seen IN (${times.map((time) => `'${time}'`)})`),
      sql(`seen BETWEEN ${timeRange}`),
    ],
    ['find, a list on the key', find(`u=${keys}`), find(`u=${keys[0]}..${keys.at(-1)}`)],
    ['find, a list on another column', find(`seen=${times}`), find(`seen=${times[0]}..${times.at(-1)}`)],
  ] as const;

  // Only the answer to a range says how far it is held.
  const answerOf = ({ stdout }: Sample): string =>
    JSON.stringify(JSON.parse(stdout), (key, value) => (['holds', 'rows'].includes(key) ? undefined : value));
  const results: Result[] = [];
  for (const [what, ofList, ofRange] of cases) {
    const [list, between] = await medians(5, [ofList, ofRange]);
    mustAgree(what, answerOf(list), answerOf(between));
    const result = within(`${what}, against the range`, list, between, 1.3);
    const [ours, peer] = [list, between].map(({ megabytes }) => `${Math.round(megabytes)} MB`);
    results.push({ ...result, ours: `${result.ours}, ${ours}`, peer: `${result.peer}, ${peer}` });
  }
  return results;
};

export default valueLists;
