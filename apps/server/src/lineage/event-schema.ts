import { RUN_STATES } from '@cadastre/catalog/lineage/events/record';
import { shown } from '@cadastre/core/problems';
import { z } from 'zod';
import { givenList } from '../api/common.ts';

// OpenLineage 2-0-2, as far as it is read. Other keys and facets are passed over.

/** An event from the far future would outrank every later run of its job. */
const MOST_AHEAD_MS = 366 * 24 * 3600_000;
const LONGEST_NAME = 4096;

const text = z.string().max(LONGEST_NAME, 'The limit is 4,096 characters.');
const word = text.min(1);
const identifier = { namespace: word, name: word };

const isoTime = z.iso.datetime({ offset: true });

/** Python's clients send times with no zone, and Java's leave out seconds that are zero. */
function millisecondsOf(given: string): number | undefined {
  const parts = /^(.{10})[T ](\d\d:\d\d)(:[\d.]+)?(?:Z|([+-]\d\d):?(\d\d)?)?$/i.exec(given);
  const [, day, time, seconds = ':00', hours = '+00', minutes = '00'] = parts ?? [];
  const spelled = `${day}T${time}${seconds}${hours}:${minutes}`;
  return isoTime.safeParse(spelled).success ? Date.parse(spelled) : undefined;
}

const eventTime = text.meta({ format: 'date-time' }).transform((input, { issues }) => {
  const time = millisecondsOf(input);
  if (time !== undefined && time < Date.now() + MOST_AHEAD_MS) return time;
  const fault = time
    ? "is over a year ahead. Set the sender's clock."
    : 'is no time. Write it as 2024-01-31T09:30:00Z.';
  issues.push({ code: 'custom', input, message: `${shown(input)} ${fault}` });
  return z.NEVER;
});

const inputFields = givenList(
  z.object({ ...identifier, field: text, transformations: givenList(z.object({ type: text })).nullish() }),
);
const facet = z.object({ _deleted: z.boolean().nullish() });

const dataset = z.object({
  ...identifier,
  facets: z
    .object({
      symlinks: facet.extend({ identifiers: givenList(z.object(identifier)).nullish() }).nullish(),
      columnLineage: facet
        .extend({ fields: z.record(text, z.object({ inputFields })).nullish(), dataset: inputFields.nullish() })
        .nullish(),
    })
    .nullish(),
});

const jobFacets = z.object({ jobType: z.object({ processingType: text.nullish() }).nullish() });

export const eventSchema = z.object({
  eventTime,
  producer: word,
  eventType: z.enum([...RUN_STATES, 'OTHER']).nullish(),
  run: z.object({ runId: word }).nullish(),
  job: z.object({ ...identifier, facets: jobFacets.nullish() }).nullish(),
  inputs: givenList(dataset).nullish(),
  outputs: givenList(dataset).nullish(),
  dataset: dataset.nullish(),
});
