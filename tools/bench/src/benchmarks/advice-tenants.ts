import { dayText, proved, times } from '../advice.ts';
import type { Benchmark } from '../harness.ts';

const TENANTS = [1, 2, 3, 5, 9, 17, 30, 55, 90, 140, 200, 270, 350, 480];

/** Orders of 500 tenants in no order. A tenant's share falls with its rank: the first has a ninth of all rows. */
const tenants: Benchmark = (folder) =>
  proved(folder, {
    what: 'skewed tenants',
    select: `SELECT i AS id, 'tenant-' || floor(pow(501, (hash(i, 1) % 1000000) / 1000000))::INT AS tenant,
      DATE '2024-01-01' + (hash(i, 2) % 365)::INT AS day, 'state-' || hash(i, 3) % 5 AS state,
      (hash(i, 4) % 1000000) / 100 AS total`,
    queries: [
      ...TENANTS.map((n) => `SELECT state, sum(total) FROM t WHERE tenant = 'tenant-${n}' GROUP BY ALL`),
      ...times(
        8,
        (n) =>
          `SELECT day, sum(total) FROM t WHERE tenant = 'tenant-${TENANTS[n]}' AND day BETWEEN '${dayText(n * 40)}' AND '${dayText(n * 40 + 29)}' GROUP BY ALL`,
      ),
      ...times(
        2,
        (n) =>
          `SELECT tenant, sum(total) FROM t WHERE state = 'state-${n}' AND day = '${dayText(100 + n * 90)}' GROUP BY ALL`,
      ),
    ],
    rivals: ['tenant', 'day', 'month(day)', 'state', 'bucket4(tenant)'],
  });

export default tenants;
