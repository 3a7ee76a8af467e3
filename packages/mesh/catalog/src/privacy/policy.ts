import { memoized, once } from '@cadastre/core/collections';
import { fold } from '@cadastre/core/text';
import { splitPath } from '@cadastre/system/paths';
import type { Catalog } from '../catalog.ts';
import type { Contracts, Target } from '../contracts/contracts.ts';
import { currentContracts } from '../contracts/current.ts';
import { type Diagnostic, diagnosticText } from '../contracts/entity-files.ts';
import type { DriftReport } from '../drift/drift.ts';
import type { Entry } from '../entry.ts';
import type { CatalogChange } from '../scan/changes.ts';
import { type ResultLike, shownCause, shownResult } from './checks.ts';
import { type Marks, marksOf } from './marks.ts';
import { type Audience, TablePrivacy } from './table.ts';
import { folderMasker, namesAny } from './text.ts';

export type { Audience };

const LIMITS = /\b(constraints|quality|logicalTypeOptions)\b/;

const policies = new WeakMap<Contracts, (audience: Audience) => PrivacyPolicy>();

/** What one audience may be given, as the contracts have it. Everything that leaves the catalog passes through here. */
export class PrivacyPolicy {
  private readonly tables = memoized((given: Entry) => {
    // It may come from another reading of the catalog.
    const entry = this.contracts.catalog.named(given.name).find(({ name }) => name === given.name) ?? given;
    return this.privacyOf({ entry, declaration: this.contracts.of(entry) });
  });

  static of(contracts: Contracts, audience: Audience): PrivacyPolicy {
    if (!policies.has(contracts)) {
      const marks = marksOf(contracts);
      policies.set(
        contracts,
        memoized((wanted: Audience) => new PrivacyPolicy(contracts, marks, wanted)),
      );
    }
    return policies.get(contracts)?.(audience) as PrivacyPolicy;
  }

  /** From the contracts as they are on disk at this moment. */
  static async now(catalog: Catalog, audience: Audience): Promise<PrivacyPolicy> {
    return PrivacyPolicy.of(await currentContracts(catalog), audience);
  }

  private constructor(
    readonly contracts: Contracts,
    private readonly marksOf: (table: Target) => Marks,
    readonly audience: Audience,
  ) {}

  asset(entry: Entry): TablePrivacy {
    return this.tables(entry);
  }

  /** An asset, or an entity that is none. */
  table({ entry, declaration }: Target): TablePrivacy {
    return entry ? this.asset(entry) : this.privacyOf({ declaration });
  }

  /** By the name of an entity or an asset. */
  named(name: string): TablePrivacy | undefined {
    const target = this.contracts.target(name);
    return target && this.table(target);
  }

  /** The names of the columns that any contract marks. */
  readonly personal = once((): string[] => [
    ...new Set(this.contracts.tables.flatMap((table) => this.table(table).marks.personal)),
  ]);

  readonly withholdsAnything = once((): boolean => this.contracts.tables.some((table) => this.table(table).hasSecrets));

  /** The column names that may be values. */
  readonly withheldNames = once(
    (): ReadonlySet<string> =>
      new Set(this.contracts.catalog.entries.flatMap((entry) => [...this.asset(entry).placeholders().keys()])),
  );

  private readonly hidingPaths = once((): Entry[] =>
    this.contracts.catalog.entries.filter((entry) => this.asset(entry).hidesPaths),
  );

  private readonly maskFolders = once(() => folderMasker(this.contracts.problems.length ? 'any' : this.personal()));

  /** A path that lies in no asset. */
  folders(path: string): string {
    return this.maskFolders()(path);
  }

  /** A path or a message about any table, or about several. */
  text(text: string): string {
    const isAbout = ({ name, origin }: Entry): boolean => {
      const folder = origin.kind === 'lake' && origin.loose ? splitPath(origin.path).folder : origin.path;
      return fold(text).includes(fold(name)) || text.includes(folder);
    };
    return this.maskFolders()(
      this.hidingPaths()
        .filter(isAbout)
        .reduce((left, entry) => this.asset(entry).text(left), text),
    );
  }

  /** A reason that names its asset. */
  reason<T extends { readonly asset: string; readonly reason: string }>(item: T): T {
    const [entry] = this.contracts.catalog.named(item.asset);
    const reason = entry ? this.maskFolders()(this.asset(entry).text(item.reason)) : this.text(item.reason);
    return { ...item, asset: entry ? item.asset : this.text(item.asset), reason };
  }

  check<T extends ResultLike>(result: T): T {
    const privacy = this.named(result.entity) ?? this.privacyOf({});
    const { cause } = result;
    const mayQuote = (sql: string): boolean => namesAny(sql, [...privacy.withheld(), ...this.personal()]);
    const located = cause && { cause: shownCause(result, cause, this.named(cause.table) ?? privacy, mayQuote) };
    const shown = { ...shownResult(result, privacy), ...located };
    // A table that cannot be read is named with its files, also in the checks of others that refer to it.
    const isOfTable = result.status === 'not_evaluated' || (result.column === null && result.status === 'failed');
    const mayQuotePath = isOfTable && result.kind !== 'row_count_drop' && shown.message === result.message;
    return mayQuotePath ? { ...shown, message: this.text(shown.message) } : shown;
  }

  drift(report: DriftReport): DriftReport {
    const { stale, unchecked, partial } = report;
    return {
      ...report,
      stale: stale.map((one) => this.asset(this.contracts.catalog.require(one.asset)).drift(one)),
      unchecked: unchecked.map((one) => this.reason(one)),
      ...(partial && { partial: partial.map((one) => this.reason(one)) }),
    };
  }

  /** The report of a scan, a refresh or a build. */
  change<T extends CatalogChange>(report: T): T {
    const { findings, unchecked, refused, reasons } = report;
    return {
      ...report,
      findings: findings.map((one) => {
        const [entry] = this.contracts.catalog.named(one.asset);
        return entry ? this.asset(entry).finding(one) : { ...one, message: this.text(one.message) };
      }),
      unchecked: unchecked.map((one) => this.reason(one)),
      refused: refused.map((one) => this.reason(one)),
      reasons: reasons.map((one) => ({
        ...one,
        reason: this.maskFolders()(one.reason),
        paths: one.paths.map((path) => this.text(path)),
      })),
    };
  }

  /** A mistake in a contract can quote its limits, and the public is not given a file's text at all. */
  problem(problem: Diagnostic): string {
    const mayQuote = this.audience === 'public' || (this.audience === 'member' && LIMITS.test(problem.path));
    return diagnosticText(
      mayQuote ? { ...problem, message: 'There is a mistake. Run "cadastre validate" to see it.' } : problem,
    );
  }

  private privacyOf(table: Target): TablePrivacy {
    return new TablePrivacy(this.contracts.catalog, table.entry, this.marksOf(table), this.audience, () =>
      this.personal(),
    );
  }
}
