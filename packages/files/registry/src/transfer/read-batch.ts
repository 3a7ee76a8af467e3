import { messageOf } from '@cadastre/core/errors';
import { isDictionary, parseJson } from '@cadastre/core/json';
import { check, pathText } from '@cadastre/core/problems';
import { suggest } from '@cadastre/core/suggest';
import type { z } from 'zod';
import type { ImportBatch } from '../api.ts';
import { NOT_A_SPEC, specText } from '../checks/inputs.ts';
import { type ParsedFile, parseNewFile } from '../checks/new-file.ts';
import { nameProblem } from '../checks/values.ts';
import type { RecordProblem } from '../errors.ts';
import { didOf } from '../model.ts';
import { ENTRIES, type Entry, type EntryType, FILE_ENTRY_FIELDS } from './entries.ts';

export interface FileEntry extends ParsedFile {
  /** DIDs. */
  readonly datasets: readonly string[];
  readonly children: readonly string[];
}

export type Placed<T extends EntryType> = { readonly index: number; readonly entry: Entry<T> };

export type Records = { readonly [T in EntryType]: Placed<T>[] } & { readonly file: FileEntry[] };

export function didProblem(did: string, anyNames?: boolean): string | undefined {
  const colon = did.indexOf(':');
  if (colon < 0) return `"${did}" has no namespace. Write namespace:name.`;
  return nameProblem(did.slice(0, colon), 'namespace', anyNames) ?? nameProblem(did.slice(colon + 1), 'name', anyNames);
}

/** The names by which the store may know a file. */
export const specsOf = ({ file, hasOwnId }: FileEntry): string[] =>
  hasOwnId ? [didOf(file), file.fid] : [didOf(file)];

/** The links that files' records name, as parent and child. */
export function linksOf(entries: readonly FileEntry[]): [string, string][] {
  const links: [string, string][] = [];
  for (const { file, parents, children, hasOwnId } of entries) {
    const own = hasOwnId ? file.fid : didOf(file);
    for (const parent of parents) links.push([parent, own]);
    for (const child of children) links.push([own, child]);
  }
  return links;
}

function specsIn(list: unknown): string[] | undefined {
  if (list === undefined || list === null) return [];
  const specs = Array.isArray(list) ? list.map((spec) => specText(spec)) : [undefined];
  return specs.includes(undefined) ? undefined : (specs as string[]);
}

/** A batch's lines as records by type. */
export function readBatch(
  { lines, asIs, namespace }: ImportBatch,
  user: string | null,
  problems: RecordProblem[],
): Records {
  const records = Object.fromEntries([...Object.keys(ENTRIES), 'file'].map((type) => [type, []])) as unknown as Records;
  const reading = { user, isTrusted: true, fields: FILE_ENTRY_FIELDS, asIs, namespace };
  for (const [index, line] of lines.entries()) {
    const flag = (message: string, key?: string): number => problems.push({ index, reason: 'invalid', key, message });
    if (line.trim() === '') continue;
    let record: unknown;
    try {
      record = parseJson(line);
    } catch (error) {
      flag(`This is not JSON (${messageOf(error)}). Put each record on one line, and nothing else.`);
      continue;
    }
    const type = (isDictionary(record) && record.type) || 'file';
    if (type === 'file') {
      const candidate = parseNewFile(record, index, reading, problems);
      if (!candidate) continue;
      const fields = record as Record<string, unknown>;
      const [datasets, children] = [specsIn(fields.datasets), specsIn(fields.children)];
      const problem = datasets
        ? datasets.map((did) => didProblem(did, asIs)).find(Boolean)
        : 'Give a list of namespace:name.';
      if (problem) flag(problem, 'datasets');
      if (!children) flag(`Give a list. ${NOT_A_SPEC}`, 'children');
      if (datasets && children && !problem) records.file.push(Object.assign(candidate, { datasets, children }));
    } else if (typeof type === 'string' && Object.hasOwn(ENTRIES, type)) {
      const { type: _, ...fields } = record as Record<string, unknown>;
      const result = check(ENTRIES[type as EntryType] as z.ZodType, fields);
      if ('problems' in result) for (const { path, message } of result.problems) flag(message, pathText(path));
      else records[type as EntryType].push({ index, entry: result.value as never });
    } else flag(`Unknown kind of record. ${suggest(String(type), ['file', ...Object.keys(ENTRIES).slice(1)])}`, 'type');
  }
  return records;
}
