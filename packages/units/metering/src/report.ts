import { REGION_CODES, REGIONS } from './network.ts';
import { runPipeline } from './pipeline.ts';
import { readings, subscribers } from './source.ts';

const source = readings();
const { rows, dropped } = runPipeline(source);
const format = (value: number): string => value.toLocaleString('en-US');
const rowsWhere = (key: 'region' | 'type', value: string): string =>
  format(rows.filter((row) => row[key] === value).length);
const [first] = subscribers();
const [row] = rows;
const index = source.find(({ subscriber, period }) => subscriber === row?.subscriber && period === row.period)?.index;

console.log(`The example network

Source    ${format(source.length)} readings of ${subscribers().length} subscribers
Dropped   screen ${dropped.screen}, deduplicate ${dropped.deduplicate}, consumption ${dropped.consumption}
Rows      ${format(rows.length)}, of which ${rowsWhere('type', 'commercial')} commercial; m3 sums to ${format(rows.reduce((total, { m3 }) => total + m3, 0))}
Regions   ${REGION_CODES.map((code) => `${code} (${REGIONS[code]}) ${rowsWhere('region', code)}`).join(', ')}
First     ${first?.subscriber} is ${first?.region}, ${first?.type}, starts at ${first?.startingIndex}, and has index ${index} and m3 ${row?.m3} in ${row?.period}
`);
