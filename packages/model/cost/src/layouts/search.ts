import { findColumn } from '@cadastre/contract/columns';
import { at, distinct, sum } from '@cadastre/core/collections';
import { type KeyColumn, keyId } from '../key.ts';
import { layoutId, ROW_GROUP_ROWS, type TableLayout } from '../layout.ts';
import { priceOf } from '../price.ts';
import { columnsOfTerm } from '../row-order.ts';
import { type Dimension, Moves } from './moves.ts';
import { totalReading } from './reading.ts';
import type { Simulated, Simulation } from './simulation.ts';

/** A simpler layout is preferred if it costs no more than this much as the cheapest. */
export const TOLERANCE = 1.03;
/** A step that saves less is within the sample's noise. */
const LEAST_GAIN = 1.003;
/** The search ends its descents once it has priced this many layouts, so that its time is bounded and its result is always the same. */
const MOST_LAYOUTS = 700;
const DESCENTS = 3;
/** A row group's bounds cannot be told from fewer rows of the sample. */
const LEAST_SAMPLED = 12;
/** Orders are compared at sizes at which they can show their effect. */
const FIRST_SIZES = { rowGroupRows: 32_768, fileRows: 524_288 };

export interface Tried extends Simulated {
  readonly layout: TableLayout;
  readonly cost: number;
}

export interface SearchSpace {
  readonly dimensions: readonly Dimension[];
  readonly presentKey: readonly KeyColumn[];
  readonly fileConstant: number;
  readonly maxFiles: number;
  /** The nearest layout that the table's writer can make, if there is any. */
  writable(layout: TableLayout): TableLayout | undefined;
}

/** How much there is to a layout. Another key counts most, since whatever writes to the table has to follow it. */
export function complexityOf(layout: TableLayout, presentKey: readonly KeyColumn[]): number {
  const { key, orderBy = [], rowGroupRows, fileRows, bloomFilters = [] } = layout;
  const ofKey = keyId(key) === keyId(presentKey) ? 0 : 1 + sum(key, ({ derived }) => (derived ? 3 : 2));
  const ofOrder = sum(orderBy, (term) => (term.kind === 'value' ? 2 : 3 * columnsOfTerm(term).length));
  return ofKey + ofOrder + Number(Boolean(rowGroupRows)) + Number(Boolean(fileRows)) + 2 * bloomFilters.length;
}

/** Descends from the best layouts of one column, a step at a time, and then takes away whatever saves little. */
export class LayoutSearch {
  private readonly priced = new Map<string, Tried | undefined>();
  private readonly moves: Moves;
  /** How many layouts had too many files. */
  tooFine = 0;

  /**
   * `weights` are how often each of the simulation's queries runs, as far as the search is to know. `onPriced` is
   * awaited after each new layout, so that a search of many seconds need not block its process.
   */
  constructor(
    private readonly simulation: Simulation,
    private readonly weights: readonly { readonly times: number }[],
    private readonly space: SearchSpace,
    private readonly onPriced: (layouts: number) => Promise<void>,
  ) {
    this.moves = new Moves(space.dimensions, simulation.table.rows);
  }

  /** All that were priced, the cheapest first. */
  get tried(): Tried[] {
    return [...this.priced.values()].filter((one) => one !== undefined).sort((a, b) => a.cost - b.cost);
  }

  /** The simplest of the layouts that cost about as little as any. */
  async run(): Promise<Tried | undefined> {
    const { presentKey } = this.space;
    const firsts = await this.ranked(
      distinct([presentKey, []], keyId).flatMap((key) => {
        const sized = { key, ...FIRST_SIZES };
        return [{ key }, sized, ...this.moves.rearranged(sized), ...this.moves.rearranged({ key })];
      }),
    );
    const columnsOf = ({ layout: { key, orderBy = [] } }: Tried): string =>
      JSON.stringify([key.map(({ derived, name }) => derived?.source.name ?? name), orderBy.flatMap(columnsOfTerm)]);
    for (const start of distinct(firsts, columnsOf).slice(0, DESCENTS)) await this.descend(start);
    // Keeping the key spares its writers a change, so the best layout under it has to be among those to choose from.
    const [kept] = this.tried.filter(({ layout }) => keyId(layout.key) === keyId(presentKey));
    if (kept) await this.descend(kept, ({ key }) => keyId(key) === keyId(presentKey));
    for (let last: Tried | undefined, simplest = this.simplest(); simplest !== last; simplest = this.simplest()) {
      last = simplest;
      if (simplest) await this.ranked(this.simpler(simplest.layout));
    }
    return this.simplest();
  }

  /** `undefined` for a layout that cannot be written or judged, or that has too many files. */
  private async price(given: TableLayout): Promise<Tried | undefined> {
    const layout = this.space.writable(given);
    if (!layout) return undefined;
    const id = layoutId(layout);
    if (!this.priced.has(id)) {
      this.priced.set(id, this.simulated(layout));
      await this.onPriced(this.priced.size);
    }
    return this.priced.get(id);
  }

  private simulated(layout: TableLayout): Tried | undefined {
    const { simulation, space } = this;
    const { rows, sampleRows } = simulation.table;
    const { key, rowGroupRows = ROW_GROUP_ROWS, fileRows = rows, bloomFilters = [] } = layout;
    const isJudged = rowGroupRows >= Math.min(ROW_GROUP_ROWS, (LEAST_SAMPLED * rows) / sampleRows);
    if (!isJudged || bloomFilters.some(({ name }) => findColumn(key, name))) return undefined;
    const isFew = rows / fileRows <= space.maxFiles && simulation.partitionsOf(layout).length <= space.maxFiles;
    const simulated = isFew ? simulation.run(layout) : undefined;
    if (!simulated || simulated.files.length > space.maxFiles) return void this.tooFine++;
    const work = totalReading(this.weights, simulated.readings);
    return { layout, ...simulated, cost: priceOf(work, space.fileConstant).cost };
  }

  private async ranked(layouts: readonly TableLayout[]): Promise<Tried[]> {
    const priced: (Tried | undefined)[] = [];
    for (const layout of layouts) priced.push(await this.price(layout));
    return priced.filter((one) => one !== undefined).sort((a, b) => a.cost - b.cost);
  }

  private async resize(start: Tried): Promise<Tried> {
    const [next] = await this.ranked(this.moves.resized(start.layout));
    return next && next.cost * LEAST_GAIN < start.cost ? this.resize(next) : start;
  }

  private async descend(start: Tried, isAllowed = (_layout: TableLayout): boolean => true): Promise<void> {
    const budget = Math.max(MOST_LAYOUTS, this.priced.size + MOST_LAYOUTS / 10);
    for (let best = start, gains = true; gains && this.priced.size < budget; ) {
      const [next = best] = await this.ranked(this.moves.rearranged(best.layout).filter(isAllowed));
      // An order that loses at these sizes may win at its own.
      const better = [await this.resize(next), ...(next.cost < best.cost ? [] : [await this.resize(best)])];
      const found = at(
        better.sort((a, b) => a.cost - b.cost),
        0,
      );
      gains = found.cost * LEAST_GAIN < best.cost;
      best = found;
    }
  }

  private simpler(layout: TableLayout): TableLayout[] {
    const complexity = (other: TableLayout): number => complexityOf(other, this.space.presentKey);
    const [rowGroupRows, fileRows] = [undefined, undefined];
    const sizes = [{ rowGroupRows }, { fileRows }, { rowGroupRows, fileRows }].map((none) => ({ ...layout, ...none }));
    const others = [...sizes, ...this.moves.resized(layout), ...this.moves.rearranged(layout)];
    return others.filter((other) => complexity(other) < complexity(layout));
  }

  private simplest(): Tried | undefined {
    const { tried, space } = this;
    const complexity = ({ layout }: Tried): number => complexityOf(layout, space.presentKey);
    return tried
      .filter(({ cost }) => cost <= at(tried, 0).cost * TOLERANCE)
      .sort((a, b) => complexity(a) - complexity(b))[0];
  }
}
