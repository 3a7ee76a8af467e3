import { measure, openScenario } from '@cadastre/advisor/measure';
import { InputError } from '@cadastre/core/errors';
import { WITHHELD } from './privacy.ts';
import type { Snapshot } from './snapshot.ts';

/** A warning about rows with a personal column may quote a path or a value. */
export function shownWarnings({ tables }: Snapshot, warnings: readonly string[]): string[] {
  const personal = tables.flatMap(({ privacy }) => privacy.columns);
  const isExposed = tables.some(({ privacy }) => privacy.isExposed);
  const mayQuote = (text: string): boolean =>
    (isExposed && text.includes('/')) || personal.some((name) => text.includes(name));
  return warnings.map((text) =>
    mayQuote(text) ? `There is a warning ${WITHHELD}. Run "cadastre measure" to see it.` : text,
  );
}

/** What `cadastre measure --json` gives for the workspace's scenario. */
export async function measurementIn(snapshot: Snapshot, file: string) {
  const { workspace } = snapshot.catalog;
  for (const { splitBy = null } of Object.values((await openScenario(file, workspace)).scenario.arrangements)) {
    if (!snapshot.tables.some(({ privacy }) => privacy.has(splitBy))) continue;
    throw new InputError(
      `The scenario names its stores by ${splitBy}, which is personal data. Run "cadastre measure" in the workspace.`,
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
    warnings: shownWarnings(snapshot, measurement.warnings),
  };
}
