import { Catalog } from '@cadastre/catalog/catalog';
import type { Unchecked } from '@cadastre/catalog/drift/drift';
import { subjectOf } from '@cadastre/catalog/entry';
import type { Question } from '@cadastre/catalog/find/find';
import { byNearness } from '@cadastre/catalog/find/judge';
import { shortfallText } from '@cadastre/catalog/find/shortfall';
import { WITHHELD, WithheldError } from '@cadastre/catalog/privacy/text';
import { findColumn } from '@cadastre/contract/columns';
import { EntryJudge, MOST_OTHERS } from '@cadastre/views/estimate';
import type { Found } from '@cadastre/views/schemas/find';
import type { Snapshot } from '@cadastre/views/snapshot';
import { findPriced } from '../catalog/find.ts';

const ADVICE = 'Ask for it as a needed column, choose another subject, or run "cadastre find" in the workspace.';

/**
 * An answer reveals whether an asset holds a value, so repeated filters on a withheld column would reveal its values.
 * Throws if the column is personal, and otherwise gives the assets in which no contract describes it.
 */
function closedAssets({ catalog, policy }: Snapshot, { filters, subject }: Question): Unchecked[] {
  const asked = catalog.entries.filter((entry) => subject === undefined || subjectOf(entry) === subject);
  return asked.flatMap((entry) => {
    const [asset, privacy] = [entry.name, policy.asset(entry)];
    const columns = filters.flatMap(({ column }) =>
      findColumn(entry.columns, column) && privacy.withholds(column) ? column : [],
    );
    const personal = columns.find((column) => privacy.isPersonal(column));
    if (personal)
      throw new WithheldError(
        `${personal} is personal data in ${asset}, so the server does not look for its values. ${ADVICE}`,
      );
    const reason = `No contract describes ${columns[0]} in ${asset}, so the server does not look for its values in that subject.`;
    return columns.length > 0 ? { asset, reason } : [];
  });
}

/** The assets of a subject are judged by each other's rows, so they are left out together. */
function withoutSubjects(catalog: Catalog, closed: readonly Unchecked[]): Catalog {
  if (closed.length === 0) return catalog;
  const subjects = new Set(closed.map(({ asset }) => subjectOf(catalog.require(asset))));
  const entries = catalog.entries.filter((entry) => !subjects.has(subjectOf(entry)));
  return new Catalog(catalog.workspace, { lakes: catalog.lakes, entries });
}

/** What an asset lacks quotes the key's values in other assets of its subject, and the nearest of its column names. */
function lacksMasker({ catalog, policy }: Snapshot): (asset: string, lacks: readonly string[]) => string[] {
  const exposed = new Set(
    catalog.entries.flatMap((entry) => {
      const privacy = policy.asset(entry);
      const isExposed = privacy.hidesPaths || entry.coverage.some(({ dimension }) => privacy.withholds(dimension));
      return isExposed ? subjectOf(entry) : [];
    }),
  );
  return (asset, lacks) => {
    const entry = catalog.require(asset);
    if (lacks.every((text) => text.startsWith('the column ')))
      return lacks.map((text) => (policy.asset(entry).placeholders().size ? text.replace(/ \(it has .*/s, '') : text));
    return exposed.has(subjectOf(entry)) ? [`some values ${WITHHELD}`] : [...lacks];
  };
}

/** `find`, and with `all` also why each other asset does not answer. */
export async function findServed(snapshot: Snapshot, question: Question, all: boolean): Promise<Found> {
  const closed = closedAssets(snapshot, question);
  const refusal = closed[0] && new WithheldError(`${closed[0].reason} Signing in may help. ${ADVICE}`);
  if (refusal && question.subject !== undefined) throw refusal;
  const catalog = withoutSubjects(snapshot.catalog, closed);
  const searchedAt = new Date().toISOString();
  const report = await findPriced(catalog, question, all);
  // It would be wrong to say that nothing answers.
  if (refusal && report.answers.length + report.together.length === 0) throw refusal;

  const answering = new Set(report.answers.map(({ asset }) => asset));
  const judge = new EntryJudge(catalog.entries, question, async (entry) => snapshot.surveyOf(entry));
  const others = (all ? await judge.all() : []).filter(({ entry }) => !answering.has(entry.name)).sort(byNearness);
  const short = new Map(report.shortfalls.map((one) => [one.asset, shortfallText(one)]));
  // The nearest were verified, and what storage lacks counts before what a stale entry does.
  const lacksOf = (asset: string, inEntry: readonly string[]): readonly string[] =>
    report.nearest.find((one) => one.asset === asset)?.lacks ??
    (inEntry.length ? inEntry : [short.get(asset) ?? 'those rows in storage']);
  const shown = lacksMasker(snapshot);
  const { policy } = snapshot;
  return {
    ...report,
    searchedAt,
    nearest: report.nearest.map(({ asset, lacks }) => ({ asset, lacks: shown(asset, lacks) })),
    unchecked: report.unchecked.map((one) => policy.reason(one)),
    partial: [...report.partial.map((one) => policy.reason(one)), ...closed],
    others: others.slice(0, MOST_OTHERS).map(({ entry: { name }, lacks }) => ({
      asset: name,
      lacks: shown(name, lacksOf(name, lacks)),
    })),
    otherCount: others.length,
  };
}
