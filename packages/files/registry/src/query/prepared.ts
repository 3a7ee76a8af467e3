import { randomInt } from 'node:crypto';
import { jsonText } from '@cadastre/core/json';
import { exactInteger } from '@cadastre/database/database';
import { describePlan } from '@cadastre/mql/describe';
import { holds } from '@cadastre/mql/evaluate';
import { batched, execute } from '@cadastre/mql/execute';
import { runBuiltIn } from '@cadastre/mql/filters';
import { type FilePlan, hasFilter, inputsOf, keysNamedBy, orderOf, type Plan, partsOf } from '@cadastre/mql/plan';
import { planQuery } from '@cadastre/mql/planner';
import { byName, isNamed } from '@cadastre/mql/select';
import type { Explanation, QueryKind, QueryPage } from '../api.ts';
import { framedBatches } from '../framing.ts';
import type { QueryOptions } from '../inputs.ts';
import type { PublicBounds } from '../mesh/public-bounds.ts';
import type { Dataset, NamedQuery } from '../model.ts';
import { cursorOf, limitOf, type PageOptions, placeOf } from '../pages.ts';
import type { Sql, View } from '../store/change.ts';
import { type DatasetRow, publicDataset, withRelatives } from '../store/dataset-rows.ts';
import { detailed, type FileLine, framedColumn, lineColumns, recordOf } from '../store/file-rows.ts';
import type { Store, StoreReadOptions } from '../store/store.ts';
import { Compiler, type Resolved } from './compile.ts';
import { foundInIntake } from './intake.ts';
import { KeyWarnings } from './key-warnings.ts';
import { plannedBytes, plannedRows, plannedStream } from './planned.ts';
import { resolveDatasets } from './resolve.ts';
import type { NumberedFile, SiteFilters } from './site-filters.ts';

const BATCH = 1000;

/** The largest parts of a plan that have no filter. Each is one statement. */
const sqlPartsOf = (plan: FilePlan): FilePlan[] => (hasFilter(plan) ? inputsOf(plan).flatMap(sqlPartsOf) : [plan]);

/** In the order in which the files were stored, which is the cheapest to have. */
const asStored = (input: FilePlan): FilePlan =>
  orderOf(input) ? input : { kind: 'sort', input, keys: [{ name: 'no', isAttribute: true, descending: false }] };

function withOrderedInputs(plan: FilePlan): FilePlan {
  if (!hasFilter(plan)) return asStored(plan);
  if ('inputs' in plan) return { ...plan, inputs: plan.inputs.map(withOrderedInputs) };
  if (!('input' in plan)) return plan;
  const input = withOrderedInputs(plan.input);
  return plan.kind === 'minus' ? { ...plan, input, right: withOrderedInputs(plan.right) } : { ...plan, input };
}

/** A limit or a filter takes the same files whether they are paged, listed, counted or saved. */
function repeatable(plan: FilePlan): FilePlan {
  if (hasFilter(plan)) return withOrderedInputs(plan);
  return plan.kind === 'slice' ? { ...plan, input: asStored(plan.input) } : plan;
}

/** A cursor is a place in the result, and then the seed if the query needed one. */
export function cursorParts(options: PageOptions): { place: number; seed?: number } {
  const [place = 0, seed] =
    placeOf(options, /^\d{1,15}( \d{1,10})?$/)
      ?.split(' ')
      .map(Number) ?? [];
  return { place, seed };
}

/** A query that has been understood, and whose datasets have been found. */
export class PreparedQuery {
  private readonly resolved: Resolved;

  private constructor(
    private readonly store: Store,
    private readonly filters: SiteFilters,
    private readonly plan: Plan,
    private readonly options: QueryOptions,
    private readonly datasets: ReadonlyMap<unknown, readonly DatasetRow[]>,
    private readonly datasetWarnings: readonly string[],
    private readonly seed: number | undefined,
    private readonly bounds?: PublicBounds,
  ) {
    const ids = [...datasets].map(([selectors, rows]) => [selectors, rows.map(({ id }) => id)] as const);
    this.resolved = { datasets: new Map(ids) as Resolved['datasets'], includeRetired: options.includeRetired, bounds };
  }

  static async of(
    store: Store,
    filters: SiteFilters,
    mql: string,
    options: QueryOptions,
    bounds?: PublicBounds,
  ): Promise<PreparedQuery> {
    const { namespace, parameters } = options;
    const queries = async () => (await store.definitions()).query;
    const seed = options.seed ?? randomInt(2 ** 32);
    let seeds = 0;
    const nextSeed = (): number => seed + seeds++;
    const asked = await planQuery(mql, { namespace, parameters, queries, filters: filters.names, nextSeed });
    const plan = asked.kind === 'files' ? { ...asked, files: repeatable(asked.files) } : asked;
    const { datasets, warnings } = await resolveDatasets(store, plan, options.signal);
    return new PreparedQuery(store, filters, plan, options, datasets, warnings, seeds ? seed : undefined, bounds);
  }

  /** A site's filter may add any key, so what is above one is not judged. */
  async warnings(): Promise<string[]> {
    const isSiteFilter = (step: FilePlan): boolean => step.kind === 'filter' && this.filters.has(step.call.name);
    const judged = this.steps.filter((step) => keysNamedBy(step).length && !partsOf(step).some(isSiteFilter));
    const ofKeys = await new KeyWarnings(this.store, this.resolved, this.options.signal).of(judged);
    return [...this.datasetWarnings, ...ofKeys];
  }

  private get steps(): FilePlan[] {
    return this.plan.kind === 'files' ? partsOf(this.plan.files) : [];
  }

  get kind(): QueryKind {
    return this.plan.kind;
  }

  /** A query that finds nothing in the intake does not wait for it to be stored. */
  private get reading(): StoreReadOptions {
    const {
      plan,
      options: { signal, provenance },
    } = this;
    if (plan.kind !== 'files') return { signal };
    const knowsIntake = !provenance && foundInIntake(this.store.intake, plan.files, this.resolved)?.length === 0;
    return { signal, scan: !('values' in plan.files), knowsIntake };
  }

  async *lines(): AsyncGenerator<string[]> {
    const { plan } = this;
    if (plan.kind === 'files')
      return yield* this.store.stream((view) => this.fileLines(view, plan.files), this.reading);
    const records = await this.records();
    for (let i = 0; i < records.length; i += BATCH) yield records.slice(i, i + BATCH).map(jsonText);
  }

  /** Records that need nothing added go from the store to the caller without becoming strings. */
  async *bytes(prefix: string): AsyncGenerator<Buffer> {
    const { plan, options, bounds } = this;
    if (plan.kind !== 'files' || hasFilter(plan.files) || options.provenance || options.datasets)
      return yield* framedBatches(this.lines(), prefix);
    const sql: Sql = (s) => this.select(framedColumn(s, prefix, options.metadata), plan.files)(s);
    for await (const bytes of this.store.stream((view) => plannedBytes(this.store, view, sql), this.reading))
      yield bounds && options.metadata ? bounds.bytes(bytes, prefix) : bytes;
  }

  async page(options: PageOptions): Promise<{ lines: string[] } & Pick<QueryPage, 'next' | 'seed' | 'queriedKeys'>> {
    const [limit, { place }, { seed }] = [limitOf(options), cursorParts(options), this];
    const queriedKeys = [...new Set(this.steps.toReversed().flatMap(keysNamedBy))];
    const cut = (lines: string[], next = place + limit) => ({
      lines: lines.slice(0, limit),
      next: lines.length > limit ? cursorOf(seed === undefined ? `${next}` : `${next} ${seed}`) : null,
      ...(seed !== undefined && { seed }),
      ...(this.options.metadata && { queriedKeys }),
    });
    if (this.plan.kind !== 'files') return cut((await this.records()).slice(place, place + limit + 1).map(jsonText));
    const files = hasFilter(this.plan.files) ? asStored(this.plan.files) : this.plan.files;
    return this.store.read(async (view) => {
      if (orderOf(files)) {
        const lines: string[] = [];
        for await (const batch of this.fileLines(view, { kind: 'slice', input: files, skip: place, limit: limit + 1 }))
          lines.push(...batch);
        return cut(lines);
      }
      // Going on from a file's number costs the same on every page, and is not shifted by writes.
      const found = await plannedRows<FileLine>(this.store, view, (s) =>
        new Compiler(s, this.resolved).selectAfter(
          lineColumns(s.dialect, this.options.metadata),
          files,
          place,
          limit + 1,
        ),
      );
      return cut(await detailed(view, this.bounds?.lines(found) ?? found, this.options), found[limit - 1]?.[0]);
    }, this.reading);
  }

  async summary(): Promise<{ count: number; total_size: number | bigint }> {
    if (this.plan.kind !== 'files') return { count: (await this.records()).length, total_size: 0 };
    const [{ files }, { intake }] = [this.plan, this.store];
    const recent = foundInIntake(intake, files, this.resolved);
    if (recent?.length) {
      const { count, total_size } = await this.storedSummary(files, { ...this.reading, knowsIntake: true });
      const bytes = recent.reduce((sum, { size }) => sum + BigInt(size), BigInt(total_size));
      // Otherwise the statement may have counted them too.
      if (!intake.isClosed) return { count: count + recent.length, total_size: exactInteger(bytes) };
    }
    return this.storedSummary(files, this.reading);
  }

  private storedSummary(files: FilePlan, reading: StoreReadOptions): ReturnType<PreparedQuery['summary']> {
    return this.store.read(async (view) => {
      if (!hasFilter(files)) {
        const [[count, total_size] = [0, 0]] = await plannedRows<[number, number | bigint]>(this.store, view, (s) =>
          new Compiler(s, this.resolved).summary(files),
        );
        return { count, total_size };
      }
      let [count, bytes] = [0, 0n];
      for await (const { size } of this.filtered(view, files, false))
        [count, bytes] = [count + 1, bytes + BigInt(size)];
      return { count, total_size: exactInteger(bytes) };
    }, reading);
  }

  async keys(): Promise<string[]> {
    if (this.plan.kind !== 'files') return (await this.records()).flatMap(({ metadata }) => Object.keys(metadata));
    const { files } = this.plan;
    return this.store.read(async (view) => {
      if (!hasFilter(files)) {
        const sql: Sql = (s) => s.dialect.keysOf(this.select('f.metadata', files, false)(s));
        return (await plannedRows<[string]>(this.store, view, sql)).flat().filter((key) => !this.bounds?.hidesKey(key));
      }
      const keys = new Set<string>();
      for await (const { metadata } of this.filtered(view, files, true)) for (const key in metadata) keys.add(key);
      return [...keys];
    }, this.reading);
  }

  /** For a write, which holds the write lock and so must not queue behind scans. */
  async numbers(): Promise<number[]> {
    if (this.plan.kind !== 'files') return [];
    const { files } = this.plan;
    return this.store.read(
      async (view) => {
        if (!hasFilter(files))
          return (await plannedRows<[number]>(this.store, view, this.select('f.no', files))).flat();
        const numbers = new Set<number>();
        for await (const { no } of this.filtered(view, files, false)) numbers.add(no);
        return [...numbers];
      },
      { signal: this.options.signal },
    );
  }

  async explain(): Promise<Explanation> {
    const warnings = await this.warnings();
    const pieces = this.plan.kind === 'files' ? sqlPartsOf(this.plan.files) : [];
    return this.store.read(async (view) => {
      const statements = pieces.map((piece) => {
        const [sql, parameters] = view.written(this.select(lineColumns(view.dialect, this.options.metadata), piece));
        return { sql: sql.replace(/\s+/g, ' ').trim(), parameters };
      });
      return { plan: describePlan(this.plan), statements, warnings };
    });
  }

  private select(columns: string, plan: FilePlan, isSorted = true): Sql {
    return (s) => new Compiler(s, this.resolved).select(columns, plan, isSorted);
  }

  private async *stream(view: View, plan: FilePlan, withMetadata?: boolean): AsyncIterable<FileLine[]> {
    const sql = this.select(lineColumns(view.dialect, withMetadata), plan);
    for await (const lines of plannedStream<FileLine>(this.store, view, sql)) yield this.bounds?.lines(lines) ?? lines;
  }

  private async *fileLines(view: View, plan: FilePlan): AsyncGenerator<string[]> {
    const { metadata: isAsked = false } = this.options;
    if (!hasFilter(plan)) {
      for await (const lines of this.stream(view, plan, isAsked)) yield await detailed(view, lines, this.options);
      return;
    }
    for await (const files of batched(this.filtered(view, plan, isAsked), BATCH)) {
      const lines = files.map(
        ({ no, metadata, ...file }): FileLine => [no, jsonText(isAsked ? { ...file, metadata } : file)],
      );
      yield await detailed(view, lines, this.options);
    }
  }

  private filtered(view: View, plan: FilePlan, isAsked: boolean): AsyncIterable<NumberedFile> {
    const readsMetadata = (part: FilePlan): boolean =>
      part.kind === 'filter'
        ? this.filters.has(part.call.name)
        : (part.kind === 'where' || part.kind === 'sort') && hasFilter(part);
    const withMetadata = isAsked || partsOf(plan).some(readsMetadata);
    async function* records(batches: AsyncIterable<FileLine[]>): AsyncGenerator<NumberedFile> {
      for await (const lines of batches) for (const [no, text] of lines) yield { ...recordOf(text), no };
    }
    return execute<NumberedFile>(plan, {
      files: (part) => (hasFilter(part) ? undefined : records(this.stream(view, part, withMetadata))),
      filter: (call, inputs) =>
        this.filters.has(call.name) ? this.filters.run(call, inputs, this.options.signal) : runBuiltIn(call, inputs),
    });
  }

  private async records(): Promise<(Dataset | NamedQuery)[]> {
    const { plan } = this;
    if (plan.kind === 'queries') {
      const queries = [...(await this.store.definitions()).query.values()];
      return queries
        .filter((query) => isNamed(query, plan.match) && (!plan.where || holds(plan.where, query)))
        .sort(byName);
    }
    const rows = this.datasets.get(plan.kind === 'datasets' && plan.selectors) ?? [];
    return this.options.provenance ? this.store.read((view) => withRelatives(view, rows)) : rows.map(publicDataset);
  }
}
