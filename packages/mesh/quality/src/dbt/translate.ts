import type { Contract } from '@cadastre/contract/contract';
import { ageLimitsOf } from '@cadastre/contract/dbt/freshness';
import type { DbtNode, DbtProject, Loss } from '@cadastre/contract/dbt/manifest';
import { metaOf, ownerOf, personalMark, tagsOf, textIn, unknownMeta } from '@cadastre/contract/dbt/meta';
import type { DbtTable } from '@cadastre/contract/dbt/tables';
import { NO_OWNER } from '@cadastre/contract/owner';
import { distinct } from '@cadastre/core/collections';
import { compareText } from '@cadastre/core/text';
import { standInDescription, usualClassification } from '../entity-text.ts';
import { addTest, addUncheckedTest, type Scope } from './add-test.ts';
import { EntityDraft } from './draft.ts';
import { NotCarried, notCarried } from './not-carried.ts';
import { REFERENCE, References } from './references.ts';
import { constraintsOf, type Level, levelsOf, type Test, testOf } from './tests.ts';

/** Where a table of the project stands in the workspace. */
export interface Named {
  readonly table: DbtTable;
  /** Of its entity, or of what stands for it. Left out if nothing does. */
  readonly name?: string;
  /** Why the import writes no entity for it, if it does not. */
  readonly passedOver?: string;
  readonly sources?: Contract['sources'];
  /** The folded names of columns on which people have critical checks of their own. */
  readonly critical?: ReadonlySet<string>;
}

export interface Translated {
  readonly contract: Contract;
  readonly review: readonly string[];
}

export interface TranslateOptions extends Pick<Scope, 'faultIn'> {
  /** Of nodes that name none. */
  readonly owner?: string;
}

const orNone = <T>(items: readonly T[]): T[] | undefined => (items.length > 0 ? distinct(items) : undefined);

/** One project's way from nodes and tests to contracts. */
class Translation implements Scope {
  readonly adapter: string | undefined;
  readonly faultIn: Scope['faultIn'];
  readonly losses: Loss[];
  readonly drafts = new Map<string, EntityDraft>();
  private readonly byNode = new Map<string, Named>();
  private readonly references: References;

  constructor(
    private readonly project: DbtProject,
    private readonly tables: readonly Named[],
    private readonly options: TranslateOptions,
  ) {
    this.adapter = project.adapter;
    this.faultIn = options.faultIn;
    this.losses = [...project.losses];
    this.references = new References(project.nodes);
    for (const named of tables) {
      const { table, name = '', passedOver, critical = new Set<string>() } = named;
      for (const { id } of table.members) this.byNode.set(id, named);
      if (passedOver) this.losses.push({ node: table.node.id, reason: passedOver });
      else this.drafts.set(name, new EntityDraft(name, table, project, this.losses, critical));
    }
  }

  entityOf(reference: string, asker: DbtNode): string {
    const node = this.references.find(reference, asker);
    return this.byNode.get(node?.id ?? '')?.name ?? notCarried('it reads a table that has no entity');
  }

  draftOf(entity: string): EntityDraft | undefined {
    return this.drafts.get(entity);
  }

  addFreshness(draft: EntityDraft): void {
    for (const node of draft.table.members) {
      for (const { key, severity, definition, check } of ageLimitsOf(node)) {
        if ('column' in check && draft.setFreshness(check.column, check.minutes, severity)) continue;
        const reason =
          'reason' in check ? check.reason : `a contract has one limit on its age, so ${key} is not checked`;
        this.losses.push({ node: `${node.id}.freshness.${key}`, reason });
        draft.addUnchecked({ rule: `freshness ${key}`, definition }, severity);
      }
    }
  }

  async addTests(): Promise<void> {
    const failed = new Set<Test>();
    const attempt = async (test: Test, draft: EntityDraft, action: () => unknown): Promise<void> => {
      try {
        if (!failed.has(test)) await action();
      } catch (error) {
        if (!(error instanceof NotCarried)) throw error;
        failed.add(test);
        this.losses.push({ node: test.id, reason: `${error.message}, so it is unchecked` });
        addUncheckedTest(draft, test);
      }
    };
    const steps: { test: Test; draft: EntityDraft; level: Level }[] = [];
    for (const test of [...this.project.nodes.flatMap(constraintsOf), ...this.project.tests.map(testOf)]) {
      const draft = this.subjectOf(test);
      if (!draft) this.losses.push({ node: test.id, reason: 'it tests no table that the import has an entity for' });
      else await attempt(test, draft, () => steps.push(...levelsOf(test).map((level) => ({ test, draft, level }))));
    }
    // Critical checks have the first claim to a field, and keys have to know which columns may be null.
    const rank = ({ test, level }: (typeof steps)[number]): number =>
      2 * Number(level.severity !== 'critical') + Number(/unique/.test(test.macro ?? ''));
    for (const { test, draft, level } of steps.sort((a, b) => rank(a) - rank(b)))
      await attempt(test, draft, () => addTest(draft, test, level, this));
  }

  contracts(): Map<DbtTable, Translated> {
    // An entity that the import does not write cannot name its inputs, so they name it.
    const readers = new Map<string, string[]>();
    for (const { table, name, passedOver } of this.tables) {
      if (!passedOver || name === undefined) continue;
      for (const input of this.upstreamOf(table, name)) readers.set(input, [...(readers.get(input) ?? []), name]);
    }
    return new Map(
      [...this.drafts.values()].map((draft) => [draft.table, this.translated(draft, readers.get(draft.name))]),
    );
  }

  /** A generic test belongs to the node that declares it, and a singular one to the first that it reads. */
  private subjectOf({ node, macro, given }: Test): EntityDraft | undefined {
    const named = (text: unknown): string | undefined =>
      this.references.find(REFERENCE.exec(String(text))?.[0] ?? '', node)?.id;
    const { nodes: read } = node.depends_on;
    const ids =
      node.kind !== 'test'
        ? [node.id]
        : macro
          ? [node.attached_node ?? named(given.model) ?? (read.length === 1 ? read[0] : undefined)]
          : [named(node.raw_code), ...read];
    const subject = ids.map((id) => this.byNode.get(id ?? '')).find((one) => one && !one.passedOver);
    return this.drafts.get(subject?.name ?? '');
  }

  /** It looks through what has no entity, such as a metric between a model and a dashboard. */
  private upstreamOf({ members }: DbtTable, own: string): string[] {
    const ids = new Set(members.flatMap(({ depends_on }) => depends_on.nodes));
    const names = new Set<string>();
    for (const id of ids) {
      const name = this.byNode.get(id)?.name;
      if (name === undefined) for (const parent of this.project.parents.get(id) ?? []) ids.add(parent);
      else if (name !== own) names.add(name);
    }
    return [...names].sort(compareText);
  }

  private loseSettings(node: DbtNode): void {
    const lose = (reason: string): void => void this.losses.push({ node: node.id, reason });
    unknownMeta(node).forEach(lose);
    if (Object.keys(node.config.grants).length > 0) lose('contracts have no grants');
    if (node.access && node.access !== 'protected') lose('contracts have no access level');
    if (node.url) lose("contracts have no place for an exposure's URL");
  }

  private translated(draft: EntityDraft, downstream: string[] | undefined): Translated {
    const { name, table, fields, checks } = draft;
    const { node, members } = table;
    for (const member of members) this.loseSettings(member);
    const first = <T>(read: (member: DbtNode) => T | undefined): T | undefined => members.map(read).find(Boolean);
    const owners = members.map((member) => ownerOf(member, this.project.groups));
    const { owner = this.options.owner ?? NO_OWNER, contact } = owners.find((one) => one.owner) ?? owners[0] ?? {};
    const [isMarked, hasMarks] = [first(personalMark), fields.some(({ is_pii }) => is_pii)];
    const date = /^\d{4}-\d\d-\d\d/.exec(node.deprecation_date ?? '')?.[0];
    const contract: Contract = {
      entity: name,
      description:
        first(({ description }) => description) ??
        standInDescription(name, node.kind === 'exposure' ? 'exposure' : 'table'),
      owner,
      contact,
      classification: first((one) => textIn(metaOf(one).classification)) ?? usualClassification(isMarked || hasMarks),
      tags: orNone(members.flatMap(tagsOf)),
      deprecated: date ? { date } : undefined,
      // A column that dbt describes and does not mark may still be personal.
      draft: true,
      sources: this.byNode.get(node.id)?.sources,
      lineage: { upstream: this.upstreamOf(table, name), downstream },
      fields,
      freshness: checks.freshness,
      relationships: orNone(checks.relationships),
      unique_keys: orNone(checks.unique_keys),
      row_count: checks.row_count,
      rules: orNone(checks.rules),
      unchecked: orNone(checks.unchecked),
    };
    const unmarked = isMarked && !hasMarks ? ['fields: dbt marks the table as personal, and none of its columns'] : [];
    return { contract, review: [...draft.review, ...unmarked] };
  }
}

/** The contract that dbt alone gives each table, and all that no contract has. */
export async function translate(
  project: DbtProject,
  tables: readonly Named[],
  options: TranslateOptions,
): Promise<{ contracts: Map<DbtTable, Translated>; losses: readonly Loss[] }> {
  const translation = new Translation(project, tables, options);
  for (const draft of translation.drafts.values()) translation.addFreshness(draft);
  await translation.addTests();
  return { contracts: translation.contracts(), losses: translation.losses };
}
