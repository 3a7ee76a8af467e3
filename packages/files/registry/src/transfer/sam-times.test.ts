import { folderWith } from '@cadastre/testing';
import { listed } from '@cadastre/testing/mql-cases';
import { newRegistry } from '@cadastre/testing/stores';
import { expect, test } from 'vitest';
import { importFrom } from './import.ts';

async function imported(dates) {
  const rows = dates.map((date, i) => `f${i},1,"${date}"\n`);
  const folder = await folderWith({ 'files.csv': `name,size,create_date\n${rows.join('')}` });
  const registry = await newRegistry();
  await importFrom(registry, folder, { namespace: 'sam' });
  const files = await listed(registry.query('files order by name'));
  return files.map(({ created_timestamp }) => new Date(created_timestamp * 1000).toISOString().slice(0, 16));
}

test.each([
  [['2024/01/31', '31 Jan 2024', 'January 31, 2024', '31.01.2024'], Array(4).fill('2024-01-31T00:00')],
  [['31-JAN-2024 2:05 PM', '2024/01/31 15:05:00+01:00', '1706709900'], Array(3).fill('2024-01-31T14:05')],
  [
    ['01/02/2024', '31/01/2024'],
    ['2024-02-01T00:00', '2024-01-31T00:00'],
  ],
  [
    ['01/02/2024', '1/31/2024'],
    ['2024-01-02T00:00', '2024-01-31T00:00'],
  ],
])('%j is read', async (dates, times) => {
  expect(await imported(dates)).toEqual(times);
});

test.each([
  [['31 Jan 2024', '01/02/2024'], /files.csv:3: "01\/02\/2024" could have its day or its month first/],
  [['31/01/2024', '01/31/2024', '01/02/2024'], /files.csv:4: .* its day or its month first/],
  [['31/01/24'], /files.csv:2.*"31\/01\/24" is not a time/],
  [['30 Feb 2024'], /files.csv:2.*"30 Feb 2024" is not a time/],
])('%j is refused', async (dates, message) => {
  await expect(imported(dates)).rejects.toThrow(message);
});
