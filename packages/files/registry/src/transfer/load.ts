import { distinct, memoized } from '@cadastre/core/collections';
import { isDictionary, type Json, jsonText } from '@cadastre/core/json';
import { few } from '@cadastre/core/text';
import { syntaxProblem } from '@cadastre/mql/parse';
import { flagDenial, MESH } from '../access.ts';
import type { ImportBatch, ImportOutcome } from '../api.ts';
import type { ParsedFile } from '../checks/new-file.ts';
import { nameProblem } from '../checks/values.ts';
import { type RecordProblem, RegistryError } from '../errors.ts';
import { type Dataset, didOf } from '../model.ts';
import { linkSubset, NEW_DATASET } from '../records/datasets.ts';
import { placesOf, problemWith } from '../records/declare.ts';
import { asProblems, categoryViolations, requirementViolations } from '../rules.ts';
import { type Change, now } from '../store/change.ts';
import { addDatasets, addMembers, type DatasetRow, datasetsByFile, datasetsWhere } from '../store/dataset-rows.ts';
import type { Kinds } from '../store/definitions.ts';
import type { FileRow, FileSize } from '../store/dialect.ts';
import { addFiles, findFiles, readFiles } from '../store/file-rows.ts';
import type { FileGroup } from './notes.ts';
import { didProblem, type FileEntry, linksOf, type Records, specsOf } from './read-batch.ts';

/** The same text for the same value, whatever the order of its members. */
function canonical(value: Json): string {
  if (Array.isArray(value)) return `[${value.map(canonical)}]`;
  if (!isDictionary(value))
    return typeof value === 'number' && Number.isInteger(value) ? String(BigInt(value)) : jsonText(value);
  return `{${Object.keys(value)
    .sort()
    .map((key) => `${jsonText(key)}:${canonical(value[key] as Json)}`)}}`;
}

const contentOf = ({ size, checksums, metadata }: Omit<FileRow, 'no'>): string =>
  canonical([size, checksums, metadata]);

export interface CopiedFile extends FileSize {
  readonly index: number;
  readonly group: FileGroup;
}

/** The part of a batch that comes from the rows of a draft, and not from its lines. */
export interface Drafted {
  /** Their rows are in the store already. */
  readonly files: readonly CopiedFile[];
  /** Those that were not copied, since their id or name is taken. */
  readonly entries: readonly FileEntry[];
  readonly links: readonly (readonly [string, string])[];
  /** By number, the copied files in full. */
  rows(): Promise<ReadonlyMap<number, FileRow>>;
  /** Whether they are known to meet the categories that there are now. */
  meetsCategories(): boolean;
}

/** Adds one batch's records, leaving what is there already as it is. Problems are noted, and the caller refuses them. */
export class Loader implements ImportOutcome {
  readonly added: Record<string, number> = {};
  present = 0;
  readonly warnings: string[] = [];
  private readonly datasets = new Map<string, DatasetRow>();

  constructor(
    private readonly change: Change,
    private readonly batch: ImportBatch,
    private readonly problems: RecordProblem[],
  ) {}

  async load(records: Records, drafted?: Drafted): Promise<void> {
    const entries = [...records.file, ...(drafted?.entries ?? [])].sort((a, b) => a.index - b.index);
    const groups = distinct(drafted?.files ?? [], ({ group }) => group).map(({ index, group }) => ({
      ...group,
      index,
    }));
    await this.definitions(records);
    await this.loadDatasets(records, [...groups, ...entries]);
    for (const { namespace, index } of groups) this.needNamespace(namespace, index);
    if (drafted) await this.copiedFiles(drafted);
    await this.files(entries);
    const links = [
      ...records.link.map(({ entry }) => [entry.parent, entry.child]),
      ...linksOf(entries),
      ...(drafted?.links ?? []),
    ];
    await this.change.transaction.insert(
      'pending_links',
      links.map((link) => [this.batch.source, ...link]),
    );
    await this.audit(records);
  }

  count(type: string, added: number, all = added): void {
    if (added) this.added[type] = (this.added[type] ?? 0) + added;
    this.present += all - added;
  }

  private flag(
    index: number,
    key: string,
    message: string | undefined,
    reason: RecordProblem['reason'] = 'invalid',
  ): void {
    if (message) this.problems.push({ index, reason, key, message });
  }

  private define<K extends Exclude<keyof Kinds, 'key'>>(kind: K, name: string, record: Kinds[K]): void {
    const isNew = !this.change.definitions[kind].has(name);
    if (isNew) this.change.define(kind, name, record);
    this.count(kind, Number(isNew), 1);
  }

  private needNamespace(name: string, index: number): void {
    if (name === MESH && !this.batch.asIs)
      this.flag(index, 'namespace', `The namespace ${MESH} mirrors the catalog. Use another one.`, 'locked');
    if (this.change.definitions.namespace.has(name)) return;
    const { user } = this.change;
    this.define('namespace', name, {
      name,
      owner_user: user,
      owner_role: null,
      description: null,
      creator: user,
      created_timestamp: now(),
    });
  }

  private async definitions({ user, role, namespace, category, query }: Records): Promise<void> {
    const dated = <T extends { created_timestamp: number | null }>(entry: T) => ({
      ...entry,
      created_timestamp: entry.created_timestamp ?? now(),
    });
    for (const { entry } of user) this.define('user', entry.name, entry);
    for (const { entry } of role) this.define('role', entry.name, entry);
    for (const { entry, index } of namespace) {
      this.flag(index, 'name', nameProblem(entry.name, 'namespace', this.batch.asIs));
      this.define('namespace', entry.name, dated(entry));
      this.needNamespace(entry.name, index);
    }
    for (const { entry } of category) this.define('category', entry.path, dated(entry));
    for (const { entry, index } of query) {
      this.flag(index, 'name', didProblem(didOf(entry), this.batch.asIs));
      const problem = syntaxProblem(entry.source)?.message;
      if (problem && this.batch.asIs) this.warnings.push(`The named query ${didOf(entry)} cannot be run: ${problem}`);
      else this.flag(index, 'source', problem);
      this.needNamespace(entry.namespace, index);
      this.define('query', didOf(entry), dated(entry));
    }
  }

  private async loadDatasets(
    { dataset, subset }: Records,
    files: readonly Pick<FileEntry, 'index' | 'datasets'>[],
  ): Promise<void> {
    const { change, batch } = this;
    const wanted = new Map<string, { index: number; dataset: Dataset }>();
    for (const { entry, index } of dataset) {
      wanted.set(didOf(entry), {
        index,
        dataset: { ...entry, file_count: 0, created_timestamp: entry.created_timestamp ?? now() },
      });
    }
    const need = (did: string, index: number): void => {
      if (wanted.has(did)) return;
      const colon = did.indexOf(':');
      const names = { namespace: did.slice(0, colon), name: did.slice(colon + 1) };
      wanted.set(did, { index, dataset: { ...names, ...NEW_DATASET, creator: change.user, created_timestamp: now() } });
    };
    for (const { entry, index } of subset) for (const did of [entry.parent, entry.child]) need(did, index);
    for (const { datasets, index } of files) for (const did of datasets) need(did, index);
    for (const [did, { index, dataset: one }] of wanted) {
      this.flag(index, 'dataset', didProblem(did, batch.asIs));
      this.needNamespace(one.namespace, index);
    }
    if (this.problems.length || wanted.size === 0) return;

    for (const row of await datasetsWhere(change, (s) => s.among('did', [...wanted.keys()])))
      this.datasets.set(didOf(row), row);
    this.present += dataset.filter(({ entry }) => this.datasets.has(didOf(entry))).length;
    const fresh = [...wanted].flatMap(([did, one]) => (this.datasets.has(did) ? [] : one.dataset));
    for (const row of await addDatasets(change, fresh, true)) this.datasets.set(didOf(row), row);
    this.count('dataset', fresh.length);

    for (const { entry, index } of subset) {
      const [parent, child] = [entry.parent, entry.child].map((did) => this.datasets.get(did)) as [
        DatasetRow,
        DatasetRow,
      ];
      try {
        const isNew = await linkSubset(change, parent, child);
        if (isNew && !parent.isLoading) this.flag(index, 'parent', flagDenial(parent, 'add')?.message, 'locked');
        this.count('subset', Number(isNew), 1);
      } catch (error) {
        if (!(error instanceof RegistryError)) throw error;
        await change.run(() => `DELETE FROM subsets WHERE parent = ${parent.id} AND child = ${child.id}`);
        if (batch.asIs) this.warnings.push(`${error.message} The link is left out.`);
        else this.flag(index, 'child', error.message, 'conflict');
      }
    }
  }

  /** By a record's place, the file that is already there for it. */
  private async storedFiles(entries: readonly FileEntry[]): Promise<Map<number, FileRow>> {
    const found = await findFiles(this.change, entries.flatMap(specsOf));
    const stored = new Map<number, FileRow>();
    if (found.size === 0) return stored;
    const rows = new Map(
      (
        await readFiles(
          this.change,
          distinct(
            [...found.values()].map(({ no }) => no),
            Number,
          ),
        )
      ).map((row) => [row.no, row]),
    );
    const differing: string[] = [];
    for (const entry of entries) {
      const { file, hasOwnId, index } = entry;
      // By id first, since the file may have been renamed here.
      const row = rows.get((found.get(file.fid) ?? found.get(didOf(file)))?.no ?? -1);
      if (!row) continue;
      stored.set(index, row);
      if (hasOwnId && row.fid !== file.fid) {
        this.problems.push(
          problemWith(entry, {
            reason: 'exists',
            key: 'name',
            message: `The file ${row.fid} has this name already. Rename one.`,
          }),
        );
      } else if (row.namespace !== MESH && (didOf(row) !== didOf(file) || contentOf(row) !== contentOf(file)))
        differing.push(didOf(file));
    }
    if (differing.length)
      this.warnings.push(`The registry already has ${few(differing, 3)} with other content, which is kept.`);
    return stored;
  }

  /** The catalog decides what is in its own datasets, once they are there. */
  private joinable(dids: readonly string[]): DatasetRow[] {
    return [...new Set(dids)]
      .flatMap((did) => this.datasets.get(did) ?? [])
      .filter((dataset) => dataset.namespace !== MESH || dataset.isLoading);
  }

  private readonly denialOf = (dataset: DatasetRow) => (dataset.isLoading ? undefined : flagDenial(dataset, 'add'));

  private readonly hasRequirements = (dataset: DatasetRow): boolean =>
    (!this.batch.asIs || !dataset.isLoading) && Object.keys(dataset.file_meta_requirements).length > 0;

  /** `stored` is the file that the registry has for the entry, which is the one that joins the datasets. */
  private checkRules(entry: ParsedFile, datasets: readonly DatasetRow[], stored?: FileRow): void {
    const { problems } = this;
    const file = stored ?? entry.file;
    for (const dataset of datasets) {
      const denial = this.denialOf(dataset);
      if (denial) problems.push(problemWith(entry, { ...denial, key: 'datasets' }));
      if (this.hasRequirements(dataset))
        problems.push(...asProblems(requirementViolations(dataset, file.metadata), entry.index, file));
    }
    if (!stored && !this.batch.asIs)
      problems.push(...asProblems(categoryViolations(this.change.definitions, file.metadata), entry.index, file));
  }

  /** The rows are read again only if a rule could refuse one. */
  private async copiedFiles({ files, rows, meetsCategories }: Drafted): Promise<void> {
    const datasetsOf = memoized((group: FileGroup) => this.joinable(group.datasets));
    const hasRules = [...this.datasets.values()].some((one) => this.denialOf(one) || this.hasRequirements(one));
    if (hasRules || !(this.batch.asIs || meetsCategories())) {
      const byNumber = await rows();
      for (const { index, no, group } of files)
        this.checkRules(
          { index, file: byNumber.get(no) as FileRow, hasOwnId: group.hasOwnId, parents: [] },
          datasetsOf(group),
        );
    }
    const members: [number, FileSize][] = [];
    for (const file of files) for (const { id } of datasetsOf(file.group)) members.push([id, file]);
    await addMembers(this.change, members);
    this.count('file', files.length);
  }

  private async files(entries: readonly FileEntry[]): Promise<void> {
    const { change, problems } = this;
    placesOf(entries, problems);
    const stored = await this.storedFiles(entries);
    const memberships = await datasetsByFile(
      change,
      [...stored.values()].map(({ no }) => no),
    );
    const joining = new Map<FileEntry, DatasetRow[]>();
    for (const entry of entries) {
      const { index } = entry;
      const row = stored.get(index);
      this.needNamespace((row ?? entry.file).namespace, index);
      const joined = (row && memberships.get(row.no)) ?? [];
      const datasets = this.joinable(entry.datasets).filter((dataset) => !joined.some(({ id }) => id === dataset.id));
      joining.set(entry, datasets);
      this.checkRules(entry, datasets, row);
    }
    if (problems.length) return;
    const fresh = entries.filter(({ index }) => !stored.has(index));
    const rows = await addFiles(
      change,
      fresh.map(({ file }) => file),
    );
    for (const [i, { index }] of fresh.entries()) stored.set(index, rows[i] as FileRow);
    this.count('file', fresh.length, entries.length);
    await addMembers(
      change,
      [...joining].flatMap(([{ index }, datasets]) =>
        datasets.map(({ id }) => [id, stored.get(index) as FileRow] as const),
      ),
    );
  }

  private async audit({ audit }: Records): Promise<void> {
    if (audit.length === 0) return;
    const known = new Set(
      await this.change.column(
        (s) =>
          `SELECT id FROM audit WHERE ${s.among(
            'id',
            audit.map(({ entry }) => entry.id),
            'BIGINT',
          )}`,
      ),
    );
    const fresh = audit.map(({ entry }) => entry).filter(({ id }) => !known.has(id));
    await this.change.transaction.insert(
      'audit',
      fresh.map(({ id, user, action, target, details }) => [id, user, action, target, jsonText(details)]),
    );
    this.count('audit', fresh.length, audit.length);
  }
}
