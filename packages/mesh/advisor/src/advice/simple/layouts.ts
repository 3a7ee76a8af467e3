import type { Value } from '@cadastre/contract/values';
import { at, groupBy } from '@cadastre/core/collections';
import { type Store, workloadIn } from '@cadastre/cost/arrangement';
import type { KeyColumn } from '@cadastre/cost/key';
import type { KeySearch } from '@cadastre/cost/key-search';
import type { Work } from '@cadastre/cost/price';
import type { Case } from '../case.ts';
import type { StoreLayout } from '../ranking.ts';
import type { Sample } from '../sample.ts';

/** Each full count is a pass over all rows. */
const MOST_COUNTS = 60;

export type Key = readonly KeyColumn[];

export interface KeyedStore extends StoreLayout {
  readonly sizes: Store['files'];
}

/** Works out the files and the work of the stores under a key, from all their rows. Stores go by their index. */
export class LayoutPricer {
  private readonly counted = new Map<string, Map<Value, Store['files']> | undefined>();

  constructor(
    private readonly subject: Case,
    private readonly sample: Sample,
    private readonly search: KeySearch,
  ) {}

  present(index: number): KeyedStore {
    const store = at(this.subject.stores, index);
    const { key, files } = store;
    return { key, work: this.workIn(store), files: files.length, sizes: files, estimated: false };
  }

  /** `isUntried` is for a key that the search did not try, and so has to be counted. `undefined` is for too many files. */
  async under(index: number, key: Key, isUntried = false): Promise<KeyedStore | undefined> {
    const [slice, { value, width }] = [at(this.sample.slices, index), at(this.subject.stores, index)];
    const canCount = this.counted.has(JSON.stringify(key)) || this.counted.size < MOST_COUNTS;
    const isCounted = isUntried || (slice.weight > 1 && canCount);
    const sizes = isCounted ? (await this.count(key))?.get(value) : this.search.filesIn(slice, key);
    if (!sizes) return undefined;
    const work = this.workIn({ value, width, key, files: sizes });
    return { key, work, files: sizes.length, sizes, estimated: !isCounted && slice.weight > 1 };
  }

  private workIn(store: Store): Work {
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
