import { proved, times } from '../advice.ts';
import type { Benchmark } from '../harness.ts';

/** Events of a million accounts in no order, read one account at a time, with a report by country now and then. */
const lookUps: Benchmark = (folder) =>
  proved(folder, {
    what: 'point look-ups',
    select: `SELECT i AS id, (hash(i, 1) % 1000000)::BIGINT AS account, 'country-' || hash(i, 2) % 20 AS country,
      DATE '2024-01-01' + (hash(i, 3) % 365)::INT AS day, (hash(i, 4) % 1000000) / 100 AS amount`,
    queries: [
      ...times(30, (n) => `SELECT id, day, amount FROM t WHERE account = ${(n % 10) * 93_337 + 11}`),
      "SELECT day, sum(amount) FROM t WHERE country = 'country-7' GROUP BY ALL",
    ],
    rivals: ['bucket4(account)', 'bucket16(account)', 'bucket1024(account)', 'country', 'month(day)'],
  });

export default lookUps;
