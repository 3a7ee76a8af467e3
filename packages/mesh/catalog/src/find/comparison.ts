import { namesOf } from '@cadastre/contract/columns';
import { distinct, groupBy, sum } from '@cadastre/core/collections';
import { fold } from '@cadastre/core/text';
import { type Bounds, type Holder, hullOf } from './holder.ts';
import { type RowIdentity, rowIdentity } from './row-identity.ts';
import { MOST_NAMED, type Shortfall } from './shortfall.ts';

/** Rows of the question that the same assets hold. */
export interface Slice<E> {
  /** How many of these rows each asset has. One that has none is left out. */
  readonly held: ReadonlyMap<E, number>;
  readonly rows: number;
  /** By column, for the question's ranges. */
  readonly bounds: ReadonlyMap<string, Bounds>;
}

/** How the rows of a question are spread over some assets. */
export interface Tally<E> {
  readonly slices: readonly Slice<E>[];
  /** How many rows each asset has at most. */
  readonly totals: ReadonlyMap<E, number>;
  /** How many different rows they have between them at least. */
  readonly rows: number;
}

export type Tallier<E> = (holders: readonly Holder<E>[], identity: RowIdentity) => Promise<Tally<E>>;

const heldOf = <E>({ held }: Slice<E>, entries: readonly E[]): number => sum(entries, (one) => held.get(one) ?? 0);

/** Compares the rows that the assets of one subject have for a question. Any two are compared by the columns they share. */
export class Comparison<E extends { readonly name: string }> {
  private readonly holders: ReadonlyMap<E, { holder: Holder<E>; names: ReadonlySet<string> }>;
  /** Each different list of columns that the holders have. */
  private readonly schemas: readonly (readonly string[])[];
  private readonly tallies = new Map<string, Promise<Tally<E>>>();

  constructor(
    holders: readonly Holder<E>[],
    private readonly tallier: Tallier<E>,
    /** Rows are counted in storage. Otherwise all comes from bounds. */
    readonly isCounted: boolean,
  ) {
    const namesIn = ({ survey }: Holder): string[] => namesOf(survey.columns).map(fold);
    this.holders = new Map(holders.map((holder) => [holder.entry, { holder, names: new Set(namesIn(holder)) }]));
    this.schemas = distinct(holders.map(namesIn), (names) => JSON.stringify(names.toSorted()));
  }

  has(entry: E): boolean {
    return this.holders.has(entry);
  }

  /** What some assets lack between them, if anything. */
  async shortfall(entries: readonly E[]): Promise<Shortfall | undefined> {
    if (this.holders.size < 2) return undefined;
    let worst: (Shortfall & { rows: number }) | undefined;
    for (const schema of this.schemas) {
      const { slices, totals } = await this.tally(this.sharedBy(entries, schema));
      const lacked = slices.filter((slice) => heldOf(slice, entries) < slice.rows);
      // Their own columns can tell apart rows of the others that look alike in the shared ones.
      const theirs = await this.tally(schema);
      const fewer = theirs.rows - sum(entries, (entry) => totals.get(entry) ?? 0);
      const rows = Math.max(
        fewer,
        sum(lacked, (slice) => slice.rows - heldOf(slice, entries)),
      );
      if (rows <= (worst?.rows ?? 0)) continue;
      const holders = lacked.length
        ? lacked.flatMap((slice) => [...slice.held].flatMap(([one, held]) => (held === slice.rows ? [one] : [])))
        : [...theirs.totals.keys()];
      const heldBy = namesOf([...new Set(holders)].filter((one) => !entries.includes(one))).sort();
      const ranges = groupBy(
        lacked.flatMap(({ bounds }) => [...bounds]),
        ([column]) => column,
      );
      const within = [...ranges].flatMap(([column, all]) => {
        const hull = hullOf(all.map(([, bounds]) => bounds));
        return hull ? { column, min: hull[0].text, max: hull[1].text } : [];
      });
      worst = { rows, heldBy: heldBy.slice(0, MOST_NAMED), within };
    }
    return worst && (this.isCounted ? worst : { ...worst, rows: null });
  }

  /** The slices that a set of some of these assets has to cover. */
  async slicesFor(entries: readonly E[]): Promise<readonly Slice<E>[]> {
    const own = entries.filter((entry) => this.has(entry));
    const [first] = own;
    if (!first || this.holders.size < 2) return [];
    return (await this.tally(this.sharedBy(own, [...(this.holders.get(first)?.names ?? [])]))).slices;
  }

  private sharedBy(entries: readonly E[], names: readonly string[]): string[] {
    return names.filter((name) => entries.every((entry) => this.holders.get(entry)?.names.has(name)));
  }

  /** Of every holder that has these columns. */
  private tally(names: readonly string[]): Promise<Tally<E>> {
    const key = JSON.stringify(names.toSorted());
    const known = this.tallies.get(key);
    if (known) return known;
    const holders = [...this.holders.values()].flatMap((one) =>
      names.every((name) => one.names.has(name)) ? one.holder : [],
    );
    const tally = rowIdentity(holders, names).then((identity) => this.tallier(holders, identity));
    this.tallies.set(key, tally);
    return tally;
  }
}
