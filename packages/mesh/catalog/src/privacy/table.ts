import { type Column, findColumn } from '@cadastre/contract/columns';
import type { Contract, Field, SqlRule } from '@cadastre/contract/contract';
import { project } from '@cadastre/contract/coverage';
import type { Coverage, Finding, Survey } from '@cadastre/contract/survey';
import { once } from '@cadastre/core/collections';
import { fold } from '@cadastre/core/text';
import { mapFiles } from '@cadastre/cost/file-index';
import { isBucket, sourceOf, storedKeyColumn } from '@cadastre/cost/key';
import { formatsOf } from '@cadastre/lake/tables/formats';
import type { Catalog } from '../catalog.ts';
import type { Difference, Drift } from '../drift/degree.ts';
import type { Entry } from '../entry.ts';
import { doubtfulNames } from './doubtful-names.ts';
import type { Marks } from './marks.ts';
import { folderMasker, namesAny, WITHHELD, wordMasker } from './text.ts';

/**
 * Who is given something. The `operator` runs a command in the workspace, and could read the files themselves. A `member`
 * has signed in, is alone with a server on loopback, or receives a backup or a webhook. The `public` is everyone else.
 */
export type Audience = 'operator' | 'member' | 'public';

/** What one audience may be given of one table. Each method takes what is stored or measured, and gives what may go out. */
export class TablePrivacy {
  /** Its paths spell out values that are withheld. */
  readonly hidesPaths: boolean;
  /** That is for a mark, and not only for a mistake in a file. */
  readonly hasPersonalKey: boolean;
  private readonly personal: ReadonlySet<string>;
  /** Columns that no contract describes are withheld too. */
  private readonly needsDescription: boolean;
  private readonly hiddenKey: readonly boolean[];
  private readonly key: ReadonlySet<string>;

  constructor(
    private readonly catalog: Catalog,
    private readonly stored: Entry | undefined,
    readonly marks: Marks,
    readonly audience: Audience,
    /** The names that any contract marks, since a rule can read other tables. */
    private readonly everPersonal = (): readonly string[] => marks.personal,
  ) {
    const { columns = [], partitionKey = [], pathColumns = [] } = stored ?? {};
    const present = new Set(columns.map(({ name }) => fold(name)));
    this.personal = new Set(marks.personal.map(fold));
    this.key = new Set(partitionKey.map(fold));
    // A personal column that the table lacks may be there under another name, as in a file with no header.
    this.needsDescription = audience === 'public' || [...this.personal].some((name) => !present.has(name));
    const sources = partitionKey.map((name) => {
      const column = storedKeyColumn(columns, name);
      if ('problem' in column) return name;
      // A hash bucket tells nothing of a value, while the day of a time nearly is the time.
      return isBucket(column) ? undefined : sourceOf(column).name;
    });
    this.hiddenKey = sources.map((name) => name !== undefined && this.isPersonal(name));
    // The key of a table that was never read is not known, and may be any of its personal columns.
    const mayHavePersonalKey = stored?.refused === true && marks.personal.length + marks.problems.length > 0;
    this.hidesPaths =
      mayHavePersonalKey || this.hiddenKey.includes(true) || pathColumns.some((name) => this.isPersonal(name));
    this.hasPersonalKey = sources.some((name) => name !== undefined && this.personal.has(fold(name)));
  }

  /** Whether a column is marked as personal, or may be in a file that has a mistake. */
  isPersonal(column: string): boolean {
    return this.marks.problems.length > 0 || this.personal.has(fold(column));
  }

  /** Whether a column's values and bounds are withheld. */
  withholds(column: string): boolean {
    if (this.isPersonal(column)) return true;
    if (this.key.has(fold(column))) return false;
    if (this.marks.described.has(fold(column))) return this.audience === 'public' && this.marks.isDraft === true;
    return this.needsDescription || this.placeholders().has(column);
  }

  /** The table's columns whose values are withheld, by their stored names. */
  readonly withheld = once((): string[] =>
    (this.stored?.columns ?? []).flatMap(({ name }) => (this.withholds(name) ? name : [])),
  );

  /** It has something to withhold, or may have. */
  get hasSecrets(): boolean {
    return this.withheld().length + this.marks.personal.length + this.marks.problems.length > 0;
  }

  /** Whether a name that the contract lacks may be a personal value, taken from a row that was read as a header. */
  get guardsNames(): boolean {
    const { personal, problems } = this.marks;
    return this.stored?.format === 'csv' && (this.audience === 'public' || personal.length + problems.length > 0);
  }

  /** What stands for each name that may be a value. */
  readonly placeholders = once((): ReadonlyMap<string, string> => {
    const { stored, marks } = this;
    const isKnown = ({ name }: Column): boolean => marks.described.has(fold(name)) || this.key.has(fold(name));
    if (!stored || !this.guardsNames || stored.columns.every(isKnown)) return new Map();
    const known = new Set([...marks.described, ...(stored.declared ?? []).map(({ name }) => fold(name))]);
    const names = doubtfulNames(this.catalog.surveyOf(stored), known);
    return new Map(names.map((name, i) => [name, `(withheld name ${i + 1})`]));
  });

  private readonly masker = once((): ((text: string) => string) => {
    const { stored, marks } = this;
    // Under a template, nothing in a path shows which part is the key's value.
    if (stored && this.hidesPaths && (this.audience !== 'operator' || this.catalog.optionsOf(stored).pathTemplate))
      return () => WITHHELD;
    // Such a table's folders need not have their columns' names.
    const hasOtherNames = this.hidesPaths && stored !== undefined && !formatsOf(stored).table.hasKeyInPaths;
    const [folders, names] = [
      folderMasker(marks.problems.length || hasOtherNames ? 'any' : marks.personal),
      wordMasker(this.placeholders()),
    ];
    return (text) => names(folders(text));
  });

  /** A path, or a message that may quote a path or name a column. */
  text(text: string): string {
    return this.masker()(text);
  }

  columnName(name: string): string {
    return this.placeholders().get(name) ?? name;
  }

  /** The part of a partition key, or of a file's values of it, that may be shown. */
  shownKey<T>(items: readonly T[]): T[] {
    return items.filter((_, i) => !this.hiddenKey[i]);
  }

  entry(entry: Entry): Entry {
    const { columns, coverage, error, listed, questions } = entry;
    const asked = Object.entries(questions ?? {}).map(([name, question]) => [
      name,
      { ...question, where: question.where && this.without(question.where) },
    ]);
    return {
      ...entry,
      columns: this.named(columns),
      coverage: coverage.map((one) => (this.withholds(one.dimension) ? { ...one, values: [] } : one)),
      error: error === undefined ? undefined : this.reason(error),
      listed: listed && this.without(listed),
      questions: questions && Object.fromEntries(asked),
    };
  }

  /** A contract's limits and lists of values are values too. */
  contract(contract: Contract): Contract {
    const fieldOf = (field: Field): Field => {
      if (!this.withholds(field.name)) return field;
      const { min_length, max_length, format } = field.constraints ?? {};
      const is_pii = this.personal.has(fold(field.name)) || undefined;
      return { ...field, is_pii, constraints: field.constraints && { min_length, max_length, format } };
    };
    const fields = contract.fields.map(fieldOf);
    // A rule's own text, such as SQL, may quote any column.
    const unchecked = contract.unchecked?.map((rule) => (this.hasSecrets ? { ...rule, definition: undefined } : rule));
    // The public is given no SQL, which may quote another table. Others get what names no personal column.
    const isShown = ({ sql }: SqlRule): boolean =>
      this.audience !== 'public' &&
      !this.marks.problems.length &&
      !namesAny(sql, [...this.withheld(), ...this.everPersonal()]);
    const rules = contract.rules?.map((rule) => (isShown(rule) ? rule : { ...rule, sql: WITHHELD }));
    return { ...contract, fields, unchecked, ...(rules && { rules }) };
  }

  survey(survey: Survey): Survey {
    if (!this.hasSecrets) return survey;
    const hidden = survey.schemas.map(({ columns }) => columns.map(({ name }) => this.withholds(name)));
    const masked = mapFiles(survey, (file) => ({
      ...file,
      path: this.text(file.path),
      partition: this.shownKey(file.partition),
      stats: file.stats.map((stats, i) => (stats && hidden[file.schema]?.[i] ? [null, null, stats[2]] : stats)),
      coverage: file.coverage && this.coverage(file.coverage),
      partial: undefined,
      deletes: file.deletes && { rows: file.deletes.rows, digest: '' },
      leaves: undefined,
      notes: undefined,
    }));
    return {
      ...masked,
      partitionKey: this.shownKey(survey.partitionKey),
      columns: this.named(survey.columns),
      schemas: survey.schemas.map(({ columns }) => ({
        columns: this.named(columns).map(({ name, type }) => ({ name, type })),
      })),
      rejected: survey.rejected.map((file) => ({
        ...file,
        path: this.text(file.path),
        reason: this.reason(file.reason),
        partition: file.partition && this.shownKey(file.partition),
      })),
      findings: survey.findings.map((finding) => this.finding(finding)),
      unreadable: survey.unreadable?.map(({ name, message }) => ({
        name: this.columnName(name),
        message: this.text(message),
      })),
      chosen: undefined,
      mapping: undefined,
      deleteFiles: undefined,
      partialKey: undefined,
    };
  }

  /** The readers of text files quote a value only in a finding that names its column. */
  finding<T extends Finding>(finding: T): T {
    const { code, message } = finding;
    if (code !== 'csv' && code !== 'json') return { ...finding, message: this.text(message) };
    const folded = fold(message);
    const column = this.withheld().find((name) => folded.includes(fold(name)));
    if (column === undefined) return { ...finding, message: this.reason(message) };
    const said = `there is a finding that may quote a value of ${this.columnName(column)}, so it is withheld`;
    return { ...finding, message: said };
  }

  drift<T extends Drift>(drift: T): T {
    // An old location has another key, which may be any column.
    const hasOldPaths = drift.differences.some(({ degree }) => degree === 'diverged') && this.hasSecrets;
    const paths = (all: readonly string[]): string[] =>
      (this.hidesPaths || hasOldPaths) && this.audience !== 'operator' ? [] : all.map((path) => this.text(path));
    const { added, removed, changed } = drift.files;
    return {
      ...drift,
      differences: drift.differences.map((one) => this.difference(one)),
      files: { added: paths(added), removed: paths(removed), changed: paths(changed) },
    };
  }

  private difference(difference: Difference): Difference {
    const { degree, what, entry, storage } = difference;
    if (degree === 'schema') {
      const name = what.replace(/^column /, '');
      const isKnown = this.marks.described.has(fold(name)) || findColumn(this.stored?.columns ?? [], name);
      return { ...difference, what: `column ${isKnown || !this.guardsNames ? this.columnName(name) : WITHHELD}` };
    }
    if (degree === 'coverage') {
      const isHidden = this.withheld().some((name) => `/${fold(what)}/`.includes(`/${fold(name)}/`));
      return isHidden ? { ...difference, storage: storage.replace(/, with(out)? .*/s, ', which differ') } : difference;
    }
    if (degree === 'diverged' || ['key', 'files', 'rows'].includes(what)) return difference;
    return { ...difference, entry: this.text(entry), storage: this.text(storage) };
  }

  /** Why something cannot be read. The first release's readers could quote a line there. */
  private reason(text: string): string {
    const isOld = this.stored?.readWith === undefined && this.guardsNames && this.withheld().length > 0;
    return isOld ? WITHHELD : this.text(text);
  }

  private named<T extends Column>(columns: readonly T[]): readonly T[] {
    return this.placeholders().size ? columns.map((one) => ({ ...one, name: this.columnName(one.name) })) : columns;
  }

  private without<T>(record: Readonly<Record<string, T>>): Record<string, T> {
    return Object.fromEntries(Object.entries(record).filter(([column]) => !this.withholds(column)));
  }

  private coverage(whole: Coverage): Coverage {
    const shown = whole.dimensions.filter(({ name }) => !this.withholds(name));
    return shown.length === whole.dimensions.length ? whole : project(whole, shown);
  }
}
