import { jsonText } from '@cadastre/core/json';
import type { Block, Cell } from '@cadastre/output/document';
import { terminalText } from '@cadastre/output/terminal';
import type { Owned } from '@cadastre/registry/model';
import { type Common, print } from '../io.ts';

/** As `report`, but with every digit of a large integer. */
export function reportExact({ json }: Common, value: unknown, blocks: () => readonly Block[]): void {
  print(json ? `${jsonText(value)}\n` : terminalText(blocks()));
}

export const timeText = (seconds: number): string =>
  `${new Date(seconds * 1000).toISOString().slice(0, 19).replace('T', ' ')} UTC`;

export const ownerText = ({ owner_user, owner_role }: Owned): string =>
  owner_user ?? (owner_role ? `role ${owner_role}` : 'admins');

function valueText(field: string, value: unknown): string {
  if (field.endsWith('_timestamp')) return timeText(Number(value));
  if (!Array.isArray(value)) return String(value);
  return value.map((item) => (typeof item === 'object' ? `${item.namespace}:${item.name}` : item)).join(', ');
}

/** A record's plain fields, and then each of its dictionaries. What is empty is left out. */
function recordBlocks(record: object): Block[] {
  const fields = Object.entries(record).filter(
    ([, value]) => value !== null && (typeof value !== 'object' || Object.keys(value).length > 0),
  );
  const isDictionary = ([, value]: [string, unknown]): boolean => typeof value === 'object' && !Array.isArray(value);
  return [
    {
      head: ['Field', 'Value'],
      rows: fields.filter((field) => !isDictionary(field)).map(([name, value]) => [name, valueText(name, value)]),
    },
    ...fields.filter(isDictionary).map(([name, value]) => ({
      head: [name, 'Value'],
      rows: Object.entries(value).map(([key, item]) => [key, jsonText(item)]),
    })),
  ];
}

export function showRecord(options: Common, record: object): void {
  reportExact(options, record, () => recordBlocks(record));
}

export function showList<T>(
  options: Common,
  items: readonly T[],
  columns: Readonly<Record<string, (item: T) => Cell>>,
  whenEmpty: string,
): void {
  reportExact(options, items, () => [
    items.length
      ? { head: Object.keys(columns), rows: items.map((item) => Object.values(columns).map((cell) => cell(item))) }
      : whenEmpty,
  ]);
}

/** The outcome of a change. */
export function done(options: Common, value: unknown, sentence: string): void {
  reportExact(options, value, () => [sentence]);
}
