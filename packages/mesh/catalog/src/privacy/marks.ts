import { namesOf } from '@cadastre/contract/columns';
import { distinct, groupBy, once } from '@cadastre/core/collections';
import { fold, sameName } from '@cadastre/core/text';
import { shortPath } from '@cadastre/system/paths';
import type { Bound, Contracts, Target } from '../contracts/contracts.ts';
import type { Diagnostic } from '../contracts/entity-files.ts';
import type { Entry } from '../entry.ts';
import { valueSources } from '../lineage/value-sources.ts';

/** What the contracts say of one table's columns. */
export interface Marks {
  readonly personal: readonly string[];
  /** The folded names of the columns that its contract describes. */
  readonly described: ReadonlySet<string>;
  /** Its contract only guesses which of them are personal. */
  readonly isDraft?: boolean;
  /** Mistakes in files that may be about the table. With any, nothing is known to be safe. */
  readonly problems: readonly Diagnostic[];
}

export function markedIn({ outline }: Pick<Bound, 'outline'>): string[] {
  return (outline.fields ?? []).flatMap(({ name, is_pii }) => (is_pii && name) || []);
}

/** Its table's name is mistyped, has changed or fits several assets, so it may be about any that has no contract. */
const isStray = ({ entry, outline }: Bound): boolean => !entry && !outline.sources?.file;

/** A mark counts wherever it is written, also in a contract that is not in force. */
function ownMarks({ written, problems, unusable }: Contracts): (table: Target) => Marks {
  const byEntry = groupBy(written, ({ entry }) => entry);
  const byFile = once(() => groupBy(written, ({ file }) => shortPath(file)));
  const problemsByFile = groupBy(problems, ({ file }) => file);
  const unplaced = problems.filter(({ file }) => byFile().get(file)?.some(isStray) ?? true);
  const strayMarks = new Set(written.filter(isStray).flatMap(markedIn).map(fold));

  return ({ entry, declaration }) => {
    const own = (entry ? byEntry.get(entry) : declaration && [declaration]) ?? [];
    const described = new Set(declaration?.contract?.fields.map(({ name }) => fold(name)));
    // The catalog's own marks are lifted by a build, or at once by an entity file that describes the column anew.
    const stored = entry?.personal?.filter((name) => entry.origin.kind === 'package' || !described.has(fold(name)));
    const stray = declaration ? [] : entry?.columns.flatMap(({ name }) => (strayMarks.has(fold(name)) ? name : []));
    const personal = [...(stored ?? []), ...own.flatMap(markedIn), ...(stray ?? [])];
    const hasFile = own.some(({ spelling, isFallback }) => spelling !== 'product' && !isFallback);
    const files = problems.length > 0 ? new Set(own.map(({ file }) => shortPath(file))) : [];
    return {
      personal: [...groupBy(personal, fold).values()].map(([name]) => name),
      described,
      isDraft: declaration?.contract?.draft,
      problems: [
        ...[...files].flatMap((file) => problemsByFile.get(file) ?? []),
        ...(hasFile ? [] : unplaced),
        ...(entry && unusable.has(entry) ? [unusable.get(entry) as Diagnostic] : []),
      ],
    };
  };
}

/**
 * Gives the marks of each table. A product's column is also personal if it is made from one that is marked here, which
 * its owner may not have known, unless it has a waiver. An earlier major version has the marks of the highest.
 */
export function marksOf(contracts: Contracts): (table: Target) => Marks {
  const { catalog } = contracts;
  const own = ownMarks(contracts);
  const known = new Map<Entry, readonly string[]>();
  const personalIn = (entry: Entry): readonly string[] => {
    const found = known.get(entry);
    if (found) return found;
    const declaration = contracts.of(entry);
    const { personal } = own({ entry, declaration });
    // Set first, so that a cycle ends.
    known.set(entry, personal);
    if (entry.origin.kind !== 'package') return personal;
    const isMarked = (source: { entry: Entry; column: string }): boolean =>
      personalIn(source.entry).some((name) => sameName(name, source.column));
    const inherited = namesOf(entry.columns).filter((column) => {
      const latest = entry.product ? catalog.named(entry.product).map((other) => ({ entry: other, column })) : [];
      const isWaived = declaration?.contract?.fields.some(({ name, waiver }) => waiver && sameName(name, column));
      return !isWaived && [...valueSources(catalog, entry, column), ...latest].some(isMarked);
    });
    known.set(entry, distinct([...personal, ...inherited], fold));
    return known.get(entry) ?? [];
  };
  return (table) => ({
    ...own(table),
    ...(table.entry?.origin.kind === 'package' && { personal: personalIn(table.entry) }),
  });
}
