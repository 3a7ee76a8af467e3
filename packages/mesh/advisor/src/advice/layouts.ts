import type { Value } from '@cadastre/contract/values';
import { at, groupBy } from '@cadastre/core/collections';
import { type Store, workloadIn } from '@cadastre/cost/arrangement';
import { fileIndexOf } from '@cadastre/cost/file-index';
import { isWritable, type KeyColumn, keyId } from '@cadastre/cost/key';
import type { Estimate, KeySearch } from '@cadastre/cost/key-search';
import type { Work } from '@cadastre/cost/price';
import type { Case } from './case.ts';
import type { RefinedModel } from './refined.ts';
import type { Sample } from './sample.ts';

/** Each full count is a pass over all rows. */
const MOST_COUNTS = 60;

export type Key = readonly KeyColumn[];

/** A store under a key, with its files. */
export interface StoreLayout extends Estimate {
  readonly sizes: Store['files'];
  /** Its files were counted in a sample only. */
  readonly estimated: boolean;
}

/** Works out the files and the work of the stores under a key, from all their rows. Stores go by their index. */
export class LayoutPricer {
  private readonly counted = new Map<string, Map<Value, Store['files']> | undefined>();
  private readonly pricers = new Map<string, (store: number) => Work>();

  constructor(
    private readonly subject: Case,
    private readonly sample: Sample,
    private readonly search: KeySearch,
    private readonly refined?: RefinedModel,
  ) {}

  async present(index: number): Promise<StoreLayout> {
    const store = at(this.subject.stores, index);
    const format = store.hasRowFiles ? 'row' : this.subject.format;
    const pricer = await this.refined?.pricerOf(store.key.filter(isWritable), format);
    const survey = store.surveyed?.survey;
    const real = survey && { ...survey, files: await fileIndexOf(survey).all() };
    const work = pricer?.(index, real) ?? this.simpleWork(store);
    return { key: store.key, work, files: store.files.length, sizes: store.files, estimated: false };
  }

  async refinedWork(index: number, key: Key): Promise<Work | undefined> {
    const pricer = this.pricers.get(keyId(key)) ?? (await this.refined?.pricerOf(key));
    if (pricer) this.pricers.set(keyId(key), pricer);
    return pricer?.(index);
  }

  /** `isUntried` is for a key that the search did not try, and so has to be counted. `undefined` is for too many files. */
  async under(index: number, key: Key, isUntried = false): Promise<StoreLayout | undefined> {
    const [slice, { value, width }] = [at(this.sample.slices, index), at(this.subject.stores, index)];
    const canCount = this.counted.has(JSON.stringify(key)) || this.counted.size < MOST_COUNTS;
    const isCounted = isUntried || (slice.weight > 1 && canCount);
    const sizes = isCounted ? (await this.count(key))?.get(value) : this.search.filesIn(slice, key);
    if (!sizes) return undefined;
    const work = (await this.refinedWork(index, key)) ?? this.simpleWork({ value, width, key, files: sizes });
    return { key, work, files: sizes.length, sizes, estimated: !isCounted && slice.weight > 1 };
  }

  private simpleWork(store: Store): Work {
    return workloadIn(store, this.subject.splitBy, this.subject.workload.queries, this.subject.format);
  }

  private async count(key: Key): Promise<Map<Value, Store['files']> | undefined> {
    const [{ rows, splitBy }, id] = [this.subject, JSON.stringify(key)];
    if (this.counted.has(id)) return this.counted.get(id);
    const files = (await rows.groups(splitBy ? [splitBy, ...key] : key))?.map(({ values, rows }) => ({
      store: splitBy ? (values[0] ?? null) : null,
      partition: values.slice(splitBy ? 1 : 0),
      rows,
    }));
    this.counted.set(id, files && groupBy(files, ({ store }) => store));
    return this.counted.get(id);
  }
}
