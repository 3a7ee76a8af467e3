import { check, problemsError } from '@cadastre/core/problems';
import { z } from 'zod';
import { parseStored } from './format-version.ts';
import { inputVersionSchema } from './manifest.ts';

const size = z.int().min(0);

/** How many partitions, and the folders of the first few. */
const partitionsSchema = z.object({ count: size, first: z.array(z.string()) });

/** What a version did to the one that it was made from. */
const changesSchema = z.object({
  rows: z.int(),
  added: partitionsSchema,
  changed: partitionsSchema,
  removed: partitionsSchema,
  /** The kinds of change to the contract or the key, each with its column if it has one. */
  definition: z.array(z.string()),
});

const versionSchema = z.object({
  number: size,
  /** The version that was current before it. */
  parent: size.optional(),
  fingerprint: z.string(),
  /** The name of its manifest in the history's folder. */
  manifest: z.string().regex(/^[0-9a-f]+\.json$/),
  publishedAt: z.string(),
  rows: size,
  files: size,
  bytes: size,
  changes: changesSchema,
  inputs: z.array(inputVersionSchema).optional(),
  /** It passed its contract's checks when it was published, which one from release 0.1 was not asked to. */
  isChecked: z.boolean().optional(),
  /** The versions of the package that may have been shipped with it. */
  releases: z.array(z.string()),
});

const historySchema = z.object({
  /** It goes up with each `gc`, and is part of every new file's name, so a name that was removed is never used again. */
  epoch: size,
  current: size,
  /** The highest number that a version has had. */
  highest: size,
  /** Oldest first. */
  versions: z.array(versionSchema),
  /** The names of the notices that stand for withdrawn versions. */
  withdrawn: z.array(z.string()).optional(),
  /** The package's version at the last publish. */
  packageVersion: z.string().optional(),
  /** Hashes of the last publish's sources, where they can be told without reading rows, and of its rows. */
  last: z.object({ sources: z.string().optional(), rows: z.string() }).optional(),
  /** The last publish was undone, and is not repeated while its rows are the same. */
  isRolledBack: z.boolean().optional(),
});

export type VersionChanges = z.infer<typeof changesSchema>;
export type KeptVersion = z.infer<typeof versionSchema>;
/** The versions of a product that are kept. Replacing this one document is the step that publishes a version. */
export type History = z.infer<typeof historySchema>;

const REMEDY = 'Put it back from a backup, or remove it to start the history again from the manifest in the package.';

export function parseHistory(text: string, file: string): History {
  const result = check(historySchema, parseStored('history', text, file, REMEDY));
  const problems = 'problems' in result ? result.problems : [];
  if ('value' in result) {
    const { versions, current } = result.value;
    if (versions.some(({ number }) => number === current)) return result.value;
  }
  const [{ path, message } = { path: ['current'], message: 'No version has this number.' }] = problems;
  throw problemsError([{ path, message: `${message} ${REMEDY}` }], () => file);
}

export function currentVersion({ versions, current }: History): KeptVersion {
  return versions.find(({ number }) => number === current) as KeptVersion;
}
