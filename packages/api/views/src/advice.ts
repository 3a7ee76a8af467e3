import { assetCase } from '@cadastre/advisor/advice/case';
import { recordedAdvice, summaryOf } from '@cadastre/advisor/advice/record';
import { adviseOn, withAdviceEngine } from '@cadastre/advisor/advise';
import type { Entry } from '@cadastre/catalog/entry';
import { WithheldError } from '@cadastre/catalog/privacy/text';
import { InputError } from '@cadastre/core/errors';
import { adviceSchema, type ShownAdvice } from './schemas/advice.ts';
import type { Snapshot } from './snapshot.ts';

/** A layout names columns, and the names of such a table may be values. */
const hasDoubtfulNames = (snapshot: Snapshot, entry: Entry): boolean =>
  snapshot.privacyOf(entry).placeholders().size > 0;

/** What `advise` last said of an asset. */
export function shownAdvice(snapshot: Snapshot, entry: Entry): ShownAdvice | null {
  const recorded = recordedAdvice(snapshot.catalog, entry);
  if (!recorded || hasDoubtfulNames(snapshot, entry)) return null;
  return adviceSchema.safeParse({ ...recorded, isOutdated: recorded.survey !== entry.survey }).data ?? null;
}

/** Does what `cadastre advise` does for an asset, on its product's questions or else on the query log. */
export async function adviceFor(snapshot: Snapshot, entry: Entry): Promise<ShownAdvice> {
  const { catalog } = snapshot;
  if (hasDoubtfulNames(snapshot, entry))
    throw new WithheldError(`Some column names of ${entry.name} are withheld. Run "cadastre advise" in the workspace.`);
  const advice = await withAdviceEngine({}, async (engine) => {
    const subject = await assetCase(engine, catalog, entry, {});
    // The command's message quotes the log, which only its owner may read.
    if (subject.workload.queries.length === 0) {
      throw new InputError(
        `The query log has no query on ${entry.name} that can be priced. Run some with "cadastre sql", or give ` +
          '"cadastre advise" a file of queries with --workload.',
      );
    }
    return adviseOn(subject, {});
  });
  return adviceSchema.parse({ ...summaryOf(entry, advice), isOutdated: false });
}
