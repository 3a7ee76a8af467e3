import type { Figures } from '@cadastre/advisor/evaluate';
import { measure, openScenario, unmatchedWarnings } from '@cadastre/advisor/measure';
import type { Scenario } from '@cadastre/advisor/schema';
import { WITHHELD, WithheldError } from '@cadastre/catalog/privacy/text';
import { sameName } from '@cadastre/core/text';
import type { Snapshot } from './snapshot.ts';

/** Whether the values of a column of a scenario's rows are withheld. Rows that are no asset have no contract. */
export function withholdsIn({ catalog, policy }: Snapshot, { rows }: Scenario, column: string): boolean {
  if (typeof rows === 'string')
    return policy.audience === 'public' || policy.personal().some((name) => sameName(name, column));
  return rows.assets.some((name) => catalog.named(name).some((entry) => policy.asset(entry).withholds(column)));
}

/** That an entry is stale, and that an arrangement has too many stores for advice. */
const HARMLESS = [
  /^The entry of .* is stale \(\w+\), so/,
  /^.* has [\d,]+ stores, and the limit is [\d,]+\. [\w ]+\.$/,
];

/** A message about a scenario's rows may quote a path or a value. `command` shows it whole. */
export function shownMessage({ policy }: Snapshot, text: string, command: string): string {
  const isWithholding = policy.withholdsAnything() || policy.audience === 'public';
  if (!isWithholding || HARMLESS.some((pattern) => pattern.test(text))) return text;
  return `There is a warning ${WITHHELD}. Run "cadastre ${command}" to see it.`;
}

/** Those about the rows as far as they may be shown, and then the questions that match no file. */
export function shownWarnings(snapshot: Snapshot, warnings: readonly string[], figures: Figures): string[] {
  const unmatched = new Set(unmatchedWarnings(figures));
  const others = warnings.filter((text) => !unmatched.has(text));
  return [...others.map((text) => shownMessage(snapshot, text, 'measure')), ...unmatched];
}

/** What `cadastre measure --json` gives for the workspace's scenario. */
export async function measurementIn(snapshot: Snapshot, file: string) {
  const { workspace } = snapshot.catalog;
  const { scenario } = await openScenario(file, workspace);
  for (const { splitBy } of Object.values(scenario.arrangements)) {
    if (splitBy === undefined || !withholdsIn(snapshot, scenario, splitBy)) continue;
    throw new WithheldError(
      `The scenario names its stores by ${splitBy}, whose values are withheld. Run "cadastre measure" in the workspace.`,
    );
  }
  const measurement = await measure(file, workspace);
  const arrangements = Object.entries(measurement.arrangements).map(
    ([name, figures]) => [name, { ...figures }] as const,
  );
  return {
    ...measurement,
    arrangements: Object.fromEntries(arrangements),
    breakEven: measurement.breakEven.map((one) => ({ ...one })),
    warnings: shownWarnings(snapshot, measurement.warnings, measurement),
  };
}
