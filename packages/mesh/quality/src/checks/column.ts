import {
  type Column,
  findColumn,
  indexOfColumn,
  isNested,
  isNumeric,
  kindOf,
  TIMESTAMPTZ,
} from '@cadastre/contract/columns';
import type { Field } from '@cadastre/contract/contract';
import { isOfLogicalType, isTemporal } from '@cadastre/contract/logical-types';
import { zoneNamed } from '@cadastre/contract/rules';
import { type ColumnStats, type FileRecord, liveRows, type Survey } from '@cadastre/contract/survey';
import { canonical, compareScalars, parserOf, type Scalar, type Value } from '@cadastre/contract/values';
import { once, sum } from '@cadastre/core/collections';
import { sameName } from '@cadastre/core/text';
import { UNTYPED } from '@cadastre/lake/files/reading';
import { hasMisfits, respellingOf } from '@cadastre/lake/files/text/respelling';
import { type Dialect, DUCKDB } from '@cadastre/lake/query/dialect';
import { identifier, typeName } from '@cadastre/lake/query/quote';
import { mergeTypes } from '@cadastre/lake/survey/merge-types';
import { formatsOf } from '@cadastre/lake/tables/formats';
import type { FileCounts } from './cause.ts';
import { fitsType, KEPT_AS_TEXT, strictCast } from './fits.ts';
import { checkedType } from './logical.ts';
import { storedType } from './stored-type.ts';
import { HAS_ZONE, NONE, timesOf } from './times.ts';

/** A file that has the column. */
interface Holder {
  readonly file: FileRecord;
  readonly type: string;
  readonly stats: ColumnStats | null;
}

/** What it takes to write a condition on a column. */
export type ColumnSql = Pick<StoredColumn, 'field' | 'raw' | 'value' | 'text' | 'type' | 'zone' | 'dialect'>;

/** A field in a table that has it as this column, which needs no converting. */
export function plainColumn({ field, zone }: StoredColumn, { name, type }: Column): ColumnSql {
  const raw = identifier(name);
  return {
    field,
    zone,
    type,
    raw,
    value: raw,
    text: type === 'VARCHAR' ? raw : DUCKDB.text(raw, type),
    dialect: DUCKDB,
  };
}

/** Bounds on the values in one file. */
export type Extent = readonly [least: Scalar, greatest: Scalar];

/** A contract's field as a table's files have it. Nothing is assumed of the files that they do not show. */
export class StoredColumn {
  /** What to ask of the files. */
  readonly read: Column;
  /** SQL for a value as it was read. */
  readonly raw: string;
  /** SQL for a value as constraints see it: null where it is not of the contract's type. */
  readonly value: string;
  /** The type of `value`. */
  readonly type: string;
  readonly holders: readonly Holder[];
  /** Files with rows and without the column. */
  readonly lacking: readonly FileRecord[];
  /** The values are text in storage, in a CSV file or a path, and have no type of their own. */
  readonly isText: boolean;
  readonly zone: string;
  /** Text is read as another type, so null markers count that the files' records may take for words. */
  private readonly isRespelled: boolean;

  static of(survey: Survey, files: readonly FileRecord[], field: Field, dialect: Dialect): StoredColumn | undefined {
    const column = findColumn(survey.columns, field.name);
    return column && new StoredColumn(survey, files, field, column, dialect);
  }

  private constructor(
    survey: Survey,
    files: readonly FileRecord[],
    readonly field: Field,
    column: Column,
    readonly dialect: Dialect,
  ) {
    const position = survey.partitionKey.findIndex((name) => sameName(name, column.name));
    const indexes = survey.schemas.map(({ columns }) => indexOfColumn(columns, column.name));
    const formats = formatsOf(survey);
    this.isText = formats.file.isText || (position >= 0 && formats.table.hasKeyInPaths);
    const inferred = survey.schemas.flatMap(({ columns }, i) => columns[indexes[i] ?? -1]?.type ?? []);
    const own = !this.isText ? column.type : position < 0 ? mergeTypes(inferred, () => false) : undefined;
    const declared = typeName(checkedType(field, own));
    this.zone = zoneNamed(field.timezone ?? 'UTC') ?? 'UTC';
    this.holders = files.flatMap((file): Holder | [] => {
      if (position >= 0)
        return this.inPath(file, file.partition[position] ?? null, this.isText ? declared : column.type);
      const index = indexes[file.schema] ?? -1;
      const stored = survey.schemas[file.schema]?.columns[index];
      if (!stored) return [];
      const type = this.isText ? stored.type : storedType(survey, file, index, column);
      return { file, type, stats: file.stats[index] ?? null };
    });
    this.lacking = position >= 0 ? [] : files.filter((file) => liveRows(file) > 0 && indexes[file.schema] === -1);

    const types = this.holders.map(({ type }) => type).filter((type) => type !== UNTYPED);
    const merged = mergeTypes(types, () => false);
    const isTime = kindOf(declared) === 'timestamp';
    const isClean =
      (types.every((type) => type === declared) || (isTime && types.every((type) => type === TIMESTAMPTZ))) &&
      !hasMisfits(survey.schemas, column.name);
    const textType = !isClean || isNested(declared) ? 'VARCHAR' : types.length ? merged : declared;
    // Times with and without a zone cannot be merged before the zone is applied.
    const isMixed = merged === TIMESTAMPTZ && types.some((type) => type !== merged);
    this.read = {
      name: column.name,
      type: this.isText ? textType : isMixed ? 'VARCHAR' : types.length ? column.type : declared,
    };

    const name = identifier(column.name);
    const isSpelledNull = position >= 0 && declared !== 'VARCHAR' && this.read.type === 'VARCHAR';
    const isSpelled = position < 0 && this.read.type === 'VARCHAR';
    const spelling = isSpelled ? respellingOf(survey.schemas, column.name, declared) : undefined;
    this.isRespelled = spelling !== undefined;
    this.raw = isSpelledNull
      ? `CASE WHEN lower(${name}) <> 'null' THEN ${name} END`
      : (spelling?.present(name) ?? name);
    const stored = this.read.type;
    const { logical_type: logical } = field;
    const isCarried = logical !== undefined && !isOfLogicalType(stored, logical);
    const isAlike =
      (fitsType(stored, declared) && !KEPT_AS_TEXT.includes(stored === 'VARCHAR' ? declared : stored)) ||
      stored === declared ||
      (isNumeric(stored) && isNumeric(declared)) ||
      [stored, declared].every((type) => /^(DATE|TIMESTAMP)/.test(type) && !isNested(type));
    const isUsable = isAlike && !isCarried;
    const text = spelling?.plain(this.text) ?? this.text;
    this.type = isUsable ? stored : isTime ? TIMESTAMPTZ : declared;
    if (isUsable) this.value = this.raw;
    else if (isTemporal(logical) && (isTime || declared === 'DATE')) this.value = this.spelledTime();
    else this.value = isTime ? this.instantOf(text) : strictCast(dialect, text, declared);
  }

  /** SQL for a value as text. */
  get text(): string {
    return this.read.type === 'VARCHAR' ? this.raw : this.dialect.text(this.raw, this.read.type);
  }

  /** Rows in the files that have the column. */
  get rows(): number {
    return sum(this.holders, ({ file }) => liveRows(file));
  }

  /** The nulls in each of those files, if every footer counts them. */
  get nullsByFile(): FileCounts | undefined {
    if (this.isRespelled) return undefined;
    const counts = new Map<FileRecord, number>();
    for (const { file, stats, type } of this.filled()) {
      const nulls = isNested(type) ? null : (stats?.[2] ?? null);
      if (nulls === null) return undefined;
      counts.set(file, nulls === file.rows ? liveRows(file) : nulls);
    }
    return counts;
  }

  get nulls(): number | undefined {
    const counts = this.nullsByFile;
    return counts && sum(counts.values(), Number);
  }

  /** The least and greatest value, if every footer has them. Floats have none that hold, for those leave NaN out. */
  get bounds(): readonly [string, string] | undefined {
    return kindOf(this.type) === 'float' ? undefined : this.boundsBesideNan;
  }

  /** The same, also of floats. */
  get boundsBesideNan(): readonly [string, string] | undefined {
    if (this.value !== this.raw || !(isNumeric(this.type) || ['date', 'timestamp'].includes(kindOf(this.type))))
      return undefined;
    const parse = parserOf(this.type);
    let [least, greatest]: ({ text: string; scalar: Scalar } | undefined)[] = [];
    for (const { type, stats } of this.withValues()) {
      for (const text of type === this.type && stats ? [stats[0], stats[1]] : [null]) {
        const scalar = text === null ? undefined : parse(text);
        if (text === null || scalar === undefined) return undefined;
        if (!least || compareScalars(scalar, least.scalar) < 0) least = { text, scalar };
        if (!greatest || compareScalars(scalar, greatest.scalar) > 0) greatest = { text, scalar };
      }
    }
    return least && greatest && [least.text, greatest.text];
  }

  /** The files that may hold a value, each with bounds that hold for all of them if it has such. */
  readonly extents = once((): ReadonlyMap<FileRecord, Extent | undefined> => {
    const parse = parserOf(this.type);
    const isOrdered = this.value === this.raw && kindOf(this.type) !== 'float';
    const extentOf = ({ type, stats }: Holder): Extent | undefined => {
      const isAlike = type === this.type || [type, this.type].every((one) => kindOf(one) === 'integer');
      if (!isOrdered || !isAlike || !stats || stats[0] === null || stats[1] === null) return undefined;
      const [least, greatest] = [parse(stats[0]), parse(stats[1])];
      return least === undefined || greatest === undefined ? undefined : [least, greatest];
    };
    // What counts as null in text depends on the type that it is read as.
    const holders = this.isText && !isOrdered ? this.filled() : this.withValues();
    return new Map(holders.map((holder) => [holder.file, extentOf(holder)]));
  });

  /** The same where rows have those very values, which they may not once some are deleted. */
  get extremes(): readonly [string, string] | undefined {
    return this.filled().some(({ file }) => liveRows(file) < file.rows) ? undefined : this.bounds;
  }

  /** Text as an instant. A time that names no zone is in the column's. */
  private instantOf(text: string): string {
    const { inZone, tryCast, matches } = this.dialect;
    const local = inZone(this.zone, tryCast(text, 'TIMESTAMP'), false);
    return `CASE WHEN ${matches(text, HAS_ZONE)} THEN ${tryCast(text, TIMESTAMPTZ)} ELSE ${local} END`;
  }

  /** A logical date or time, in any spelling that freshness reads. */
  private spelledTime(): string {
    const { inZone, tryCast, matches, cast } = this.dialect;
    const { zoned, local, day } = timesOf(this.dialect, this.raw, this.read.type);
    const first = (...values: string[]): string => `coalesce(${values.join(', ')})`;
    if (this.type === 'DATE') return cast(first(day, strictCast(this.dialect, this.text, 'DATE')), 'DATE');
    const clock = `CASE WHEN ${matches(this.text, '^\\d\\d:\\d\\d')} THEN ${tryCast(`'1970-01-01 ' || ${this.text}`, 'TIMESTAMP')} END`;
    const inColumnZone = cast(first(local, day, this.field.logical_type === 'temporal' ? clock : NONE), 'TIMESTAMP');
    return first(zoned, inZone(this.zone, inColumnZone, false));
  }

  private inPath(file: FileRecord, text: Value, type: string): Holder {
    const value = text === null || (type !== 'VARCHAR' && /^null$/i.test(text)) ? null : canonical(type, text);
    const isTyped = text === null || (typeof value === 'string' && kindOf(type) !== 'other');
    return {
      file,
      type: isTyped ? type : 'VARCHAR',
      stats: [value ?? null, value ?? null, value === null ? file.rows : 0],
    };
  }

  private withValues(): Holder[] {
    return this.filled().filter(({ file, stats }) => stats?.[2] !== file.rows);
  }

  private filled(): Holder[] {
    return this.holders.filter(({ file }) => liveRows(file) > 0);
  }
}
