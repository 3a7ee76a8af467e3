import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Browser, Page } from 'playwright-core';
import { BIN, timeCall, timeProcess } from './harness.ts';
import { scanAnew, writeLake } from './lakes.ts';

const CHECKED = 50;
const FIELDS = { id: 'BIGINT', who: 'VARCHAR', amount: 'DOUBLE', seen: 'TIMESTAMP', flag: 'BOOLEAN', day: 'BIGINT' };

export const tableName = (i: number): string => `table_${String(i).padStart(4, '0')}`;

/** Assets that each have an entity file. The last fifty have been checked, and are late. */
export async function writeAssets(folder: string, total: number): Promise<void> {
  mkdirSync(join(folder, 'entities'), { recursive: true });
  await writeLake(folder, total, (i) => `${tableName(i)}/day=${i}`);
  const fields = Object.entries(FIELDS).map(([name, type]) => {
    const indicator = name === 'seen' ? ', freshness_indicator: true, timezone: UTC' : '';
    return `  - { name: ${name}, data_type: ${type}, is_nullable: false, description: The ${name} of an event${indicator} }`;
  });
  const names = Array.from({ length: total }, (_, i) => tableName(i));
  for (const [i, name] of names.entries()) {
    const lines = [
      `entity: ${name}`,
      `description: The events of shop number ${i}`,
      `owner: team ${i % 40}`,
      'classification: internal',
      `sources: { lakehouse: { table: ${name} } }`,
      `lineage: { upstream: [${i ? tableName(i >> 2) : ''}] }`,
      'freshness: { sla_minutes: 60 }',
      'fields:',
      ...fields,
    ];
    writeFileSync(join(folder, 'entities', `${name}.yaml`), `${lines.join('\n')}\n`);
  }
  scanAnew(folder);
  timeProcess(folder, [BIN, 'check', ...names.slice(-CHECKED)], [1]);
}

/** Takes steps in a browser with an empty cache, and times the last of them. */
export async function timeSteps(
  browser: Browser,
  ...steps: ((page: Page) => Promise<unknown>)[]
): Promise<{ ms: number }> {
  const page = await browser.newPage();
  page.setDefaultTimeout(300_000);
  try {
    let last = { ms: 0 };
    for (const step of steps) last = await timeCall(() => step(page));
    return last;
  } finally {
    await page.close();
  }
}

/** Looks at every frame, where Playwright's own waits back off to half a second. */
export function shown(page: Page, text: string): Promise<unknown> {
  return page.waitForFunction(
    (wanted) => Reflect.get(globalThis, 'document').querySelector('main')?.textContent.includes(wanted),
    text,
  );
}
