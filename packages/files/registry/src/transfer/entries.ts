import { z } from 'zod';
import { schemas } from '../checks/inputs.ts';
import { DECLARED_FIELDS } from '../checks/new-file.ts';

// An export is JSON Lines. Each line is one record with its `type`, which is `file` if it is left out. The first is
// the header. A file may name parents that come later; anything else is defined before it is used, or else is made
// empty when it is first named.

const EXPORT_VERSION = 1;

export const HEADER = JSON.stringify({ type: 'cadastre-registry', formatVersion: EXPORT_VERSION });

/** Besides a file's own fields: `parents` as ids or DIDs, and `datasets` as DIDs. Relatives may also be objects. */
export const FILE_ENTRY_FIELDS = new Set([
  ...DECLARED_FIELDS.filter((field) => field !== 'auto_name'),
  ...['type', 'updated_by', 'updated_timestamp', 'retired', 'retired_by', 'retired_timestamp', 'datasets', 'children'],
]);

const name = schemas.text.min(1);
const namespace = name.regex(/^[^:]*$/, 'A namespace cannot hold a colon.');
const note = schemas.text.nullable().default(null);
const time = z.number().nullable().default(null);
const flag = z.boolean().nullish().transform(Boolean);
const metadata = schemas.metadata.nullish().transform((value) => value ?? {});
const rules = schemas.rules.nullish().transform((value) => value ?? {});
const owned = { owner_user: note, owner_role: note };
const created = { creator: note, created_timestamp: time };

/** Every record but a file. */
export const ENTRIES = {
  'cadastre-registry': z.looseObject({
    formatVersion: z.int().max(EXPORT_VERSION, 'This export is from a later Cadastre. Upgrade Cadastre.'),
  }),
  user: z.strictObject({
    name,
    full_name: note,
    email: note,
    admin: flag,
    auid: note,
    dns: z.array(name).default([]),
    credentials: z.strictObject({ password: name.optional(), digest: z.record(name, name).optional() }).default({}),
  }),
  role: z.strictObject({ name, description: note, members: z.array(name).default([]) }),
  namespace: z.strictObject({ name: namespace, ...owned, description: note, ...created }),
  category: z.strictObject({
    path: name,
    ...owned,
    description: note,
    restricted: flag,
    definitions: rules,
    ...created,
  }),
  query: z.strictObject({
    namespace,
    name,
    source: z.string(),
    description: note,
    metadata,
    parameters: schemas.query.shape.parameters.transform((value) => value ?? {}),
    ...created,
  }),
  dataset: z.strictObject({
    namespace,
    name,
    description: note,
    frozen: flag,
    monotonic: flag,
    metadata,
    file_meta_requirements: rules,
    file_count: z.unknown().optional(),
    ...created,
    updated_by: note,
    updated_timestamp: time,
  }),
  /** Two datasets, by DID. */
  subset: z.strictObject({ parent: name, child: name }),
  /** Two files, by id or DID. */
  link: z.strictObject({ parent: name, child: name }),
  audit: z.strictObject({
    id: z.int(),
    timestamp: time,
    user: note,
    action: name,
    target: schemas.text,
    details: metadata,
  }),
};

export type EntryType = keyof typeof ENTRIES;
export type Entry<T extends EntryType> = z.infer<(typeof ENTRIES)[T]>;
