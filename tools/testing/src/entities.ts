import { type Content, writeFiles } from './index.ts';
import { TestLake } from './lake.ts';

/** A field that is not nullable, unless it is told what to expect of nulls. */
export function field(name: string, data_type: string, more: Record<string, unknown> = {}): object {
  return { name, data_type, is_nullable: 'null_expectation' in more, ...more };
}

/** The text of an entity file for the asset of the same name. */
export function entity(
  name: string,
  fields: readonly object[],
  { table_type, ...more }: Record<string, unknown> = {},
): string {
  const about = { entity: name, description: `About ${name}`, owner: 'a team', classification: 'internal' };
  const sources = { lakehouse: { table: name, table_type } };
  return JSON.stringify({ ...about, sources, lineage: { upstream: [] }, fields, ...more }, null, 2);
}

/** A scanned lake in a workspace with these entity files. */
export async function described(files: Readonly<Record<string, Content>>, ...entities: string[]): Promise<TestLake> {
  const lake = new TestLake();
  await lake.write(files);
  await writeFiles(lake.workspace.root, Object.fromEntries(entities.map((text, i) => [`entities/${i}.yaml`, text])));
  await lake.scan();
  return lake;
}
