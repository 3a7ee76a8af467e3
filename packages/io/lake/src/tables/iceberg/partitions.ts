import { kindOf } from '@cadastre/contract/columns';
import type { ColumnStats, Finding } from '@cadastre/contract/survey';
import type { TableField } from '@cadastre/contract/table-metadata';
import { timeText, type Value } from '@cadastre/contract/values';
import { distinct, memoized } from '@cadastre/core/collections';
import { derivedValue } from '@cadastre/cost/derive';
import { derivedColumn, isBucket, isTime, type KeyColumn, keyText, type Transform } from '@cadastre/cost/key';
import type { LiveEntry } from './manifests.ts';
import type { IcebergMetadata, PartitionField } from './metadata.ts';
import { pathTo } from './schema.ts';
import { dayText, valueText } from './values.ts';

const NANOS_PER_HOUR = 3_600_000_000_000n;

/** A partition field that files can be pruned by. */
interface Term {
  readonly column: KeyColumn;
  /** The place of its source among the table's fields. */
  readonly source: number;
}

const sourceId = (field: PartitionField): number | undefined =>
  field['source-id'] ?? (field['source-ids']?.length === 1 ? field['source-ids'][0] : undefined);

function transformOf(text: string, source: TableField): Transform | undefined {
  if (text === 'year' || text === 'month' || text === 'day') return isTime(source) ? text : undefined;
  if (text === 'hour') return isTime(source) ? { kind: text } : undefined;
  const [, kind, size] = /^(bucket|truncate)\[([1-9]\d*)\]$/.exec(text) ?? [];
  return kind ? { kind: kind as 'bucket' | 'truncate', size: Number(size) } : undefined;
}

/** None for `void`, an unknown transform, and a source that was dropped or is inside a struct. */
function termOf(field: PartitionField, fields: readonly TableField[]): Term | undefined {
  const source = fields.findIndex(({ id }) => id === sourceId(field));
  const column = fields[source];
  if (!column) return undefined;
  if (field.transform === 'identity') return { source, column: { name: column.name, type: column.type } };
  const transform = transformOf(field.transform, column);
  return transform === undefined ? undefined : { source, column: derivedColumn(column, transform) };
}

/** Iceberg counts periods from 1970. */
function spelled({ type, derived }: KeyColumn, value: unknown): string | undefined {
  const transform = typeof derived?.transform === 'object' ? derived.transform.kind : derived?.transform;
  if (transform === 'hour') return timeText(BigInt(Number(value)) * NANOS_PER_HOUR)?.slice(0, 13);
  if (transform !== 'year' && transform !== 'month') return valueText(value, type);
  const start = dayText(Date.UTC(1970, Number(value) * (transform === 'year' ? 12 : 1)) / 86_400_000 || 0);
  return transform === 'year' ? start && String(Number(start.slice(0, 4))) : start?.slice(0, 7);
}

/** Iceberg up to 0.10 put times before 1970 one period late, and truncating the lowest integers overflows. */
function isMisplaced(
  { derived, type }: KeyColumn,
  raw: unknown,
  value: string,
  stats: ColumnStats | null | undefined,
): boolean {
  if (!derived || isBucket({ name: '', type, derived })) return false;
  const isDoubtful = isTime(derived.source) ? Number(raw) <= 0 : kindOf(type) === 'integer';
  return isDoubtful && [stats?.[0], stats?.[1]].some((bound) => bound && derivedValue(derived, bound) !== value);
}

export interface Partitioning {
  /** Those of the default spec first. */
  readonly key: readonly KeyColumn[];
  readonly pathColumns?: readonly string[];
  readonly findings: readonly Finding[];
  valuesOf(entry: LiveEntry, stats: readonly (ColumnStats | null)[]): (Value | undefined)[];
  /** The same for two files only if they have one spec and equal values, whatever the transforms are. */
  identityOf(entry: LiveEntry): string;
  /** Whether files of a spec all are in one partition. */
  isUnpartitioned(spec: number): boolean;
}

/** How a table's data files are partitioned, each by the spec that it was written under. */
export function partitioningOf(
  metadata: IcebergMetadata,
  fields: readonly TableField[],
  data: readonly LiveEntry[],
): Partitioning {
  const given = metadata['partition-specs'] ?? [{ 'spec-id': 0, fields: metadata['partition-spec'] ?? [] }];
  const specs = new Map(given.map((spec) => [spec['spec-id'], spec.fields]));
  const specOf = (id: number): readonly PartitionField[] => {
    const spec = specs.get(id);
    if (!spec) throw new Error(`a manifest has the partition spec ${id}, which is not among its specs`);
    return spec;
  };
  const termsOf = memoized((id: number) => specOf(id).map((field) => termOf(field, fields)));
  const columnsOf = (id: number): KeyColumn[] => termsOf(id).flatMap((term) => term?.column ?? []);
  const current = metadata['default-spec-id'] ?? 0;
  const used = data.length ? [...new Set(data.map(({ spec }) => spec))] : [current];
  used.sort((a, b) => Number(b === current) - Number(a === current) || b - a);
  const key = distinct(used.flatMap(columnsOf), ({ name }) => name);
  const placesIn = memoized((id: number) =>
    key.map(({ name }) => termsOf(id).findIndex((term) => term?.column.name === name)),
  );
  const spellers = key.map((column) => memoized((value: unknown) => spelled(column, value)));

  const layouts = distinct(used.map((id) => `(${keyText(columnsOf(id).map(({ name }) => name))})`));
  const message = `its files are partitioned in several ways: ${layouts.join(', ')}. The key is what they share, and a query prunes each file by its own`;
  const inPaths = [...specs.values()].flat().filter(({ transform }) => !/^(bucket\[|void$)/.test(transform));
  const pathColumns = distinct(inPaths.flatMap((field) => pathTo(fields, sourceId(field) ?? -1)?.name ?? []));
  return {
    key,
    pathColumns: pathColumns.length ? pathColumns : undefined,
    findings: layouts.length > 1 ? [{ code: 'layout', message }] : [],
    isUnpartitioned: (id) => specOf(id).every(({ transform }) => transform === 'void'),
    identityOf({ file, spec }) {
      const values = Object.values(file.partition ?? {}).map((raw, place) => {
        if (raw === null || Object.is(raw, -0)) return raw === null ? null : '-0';
        // A source may have been promoted between two commits, which changes how its values are stored.
        const term = termsOf(spec)[place];
        return (term && spelled(term.column, raw)) ?? (Buffer.isBuffer(raw) ? raw.toString('hex') : String(raw));
      });
      return JSON.stringify([spec, values]);
    },
    valuesOf({ file, spec }, stats) {
      const [tuple, terms] = [Object.values(file.partition ?? {}), termsOf(spec)];
      if (tuple.length !== terms.length) throw new Error(`a manifest's partitions do not fit the spec ${spec}`);
      return placesIn(spec).map((place, i) => {
        const [raw, term] = [tuple[place], terms[place]];
        if (!term || raw === null) return term && null;
        const value = spellers[i]?.(raw);
        return value === undefined || isMisplaced(term.column, raw, value, stats[term.source]) ? undefined : value;
      });
    },
  };
}
