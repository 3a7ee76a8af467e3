import { jsonText } from '@cadastre/core/json';
import { digestOf } from '@cadastre/lake/tables/digest';
import type { TableLocation } from '@cadastre/lake/tables/format';
import { listTable, tableAt } from '@cadastre/lake/tables/listing';
import { absoluteLocation } from '@cadastre/storage/schemes';
import { readOptionsAt } from '@cadastre/workspace/read-options';
import type { ScenarioDocument } from './document.ts';
import { pricingOf } from './measure.ts';

/** The tables that a scenario's rows and arrangements are read from. */
async function tablesOf(document: ScenarioDocument): Promise<TableLocation[]> {
  const { scenario, workspace, folder } = document;
  const { rows, arrangements } = scenario;
  const tables: TableLocation[] = [];
  if (typeof rows === 'string') {
    const location = absoluteLocation(rows, folder);
    tables.push({ ...(await tableAt(location)), options: workspace && readOptionsAt(workspace, location) });
  }
  const names = [rows, ...Object.values(arrangements)].flatMap((part) =>
    typeof part === 'string' ? [] : (part.assets ?? []),
  );
  for (const entry of document.assets([...new Set(names)], [])) tables.push(await document.catalog([]).tableOf(entry));
  return tables;
}

/** A text that changes when the scenario, the file constant or a file that it measures does. Files are only listed. */
export async function fingerprintOf(document: ScenarioDocument): Promise<string> {
  const listings: unknown[] = [];
  for (const table of await tablesOf(document)) listings.push([digestOf(await listTable(table), table), table.options]);
  return jsonText([document.scenario, pricingOf(document), listings]);
}
