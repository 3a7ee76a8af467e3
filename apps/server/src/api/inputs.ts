import { isDictionary } from '@cadastre/core/json';
import type * as input from '@cadastre/registry/inputs';
import { z } from 'zod';
import { givenList, list, passthrough } from './common.ts';
import * as record from './records.ts';
import { bytes, did, metadata, named, owned, rules, type scalar, text } from './records.ts';

const yes = z.boolean().optional();
const maybe = text.nullish();

export const fileSpec: z.ZodType<input.FileSpec, input.FileSpec> = z.union([
  text.describe('A DID if it holds a colon, and otherwise a file id'),
  z.object({ fid: text }),
  z.object({ did }),
  z.object(named),
]);

export const detail = { metadata: yes, provenance: yes, datasets: yes };

export const queryScope = {
  query: text.describe('MQL'),
  namespace: text.optional().describe('For names that have none'),
  includeRetired: yes,
  parameters: z
    .custom<Record<string, z.infer<typeof scalar>>>(isDictionary, 'Give an object.')
    .meta({ type: 'object', description: 'A value for each $name' })
    .optional(),
  seed: z.uint32().optional().describe('For randomize, where the query gives it none'),
};

export const selection = z.union([
  z.strictObject({ files: givenList(fileSpec), namespace: text.optional(), skipUnknown: yes }),
  z.strictObject(queryScope),
]);

export const newFile = passthrough<input.NewFile>(
  z.object({
    namespace: text.optional(),
    name: maybe,
    did: did.optional(),
    auto_name: maybe.describe('In place of a name, a template with $fid, $clock or $uuid'),
    fid: maybe,
    size: bytes,
    checksums: z.record(text, text).nullish(),
    metadata: metadata.nullish(),
    parents: list(fileSpec).nullish(),
    creator: maybe.describe('Taken only from an admin'),
    created_timestamp: z.number().nullish().describe('Taken only from an admin'),
  }),
);

const metadataChange = z.object({
  metadata,
  unset: list(text).describe('Metadata keys to remove'),
  replace: z.boolean().describe('What is given replaces what is there, and is not added to it'),
});
const sharedChange = metadataChange.extend({
  namespace: text,
  size: bytes,
  checksums: z.record(text, text),
  retired: z.boolean(),
});
export const filesChange = passthrough<input.FileChange>(sharedChange.partial());
export const fileChange = passthrough<input.FileChange>(
  sharedChange.extend({ name: text, parents: list(fileSpec), children: list(fileSpec) }).partial(),
);

const namespace = z.object({ description: maybe, ...owned }).partial();
export const namespaceChange = passthrough<input.NamespaceChange>(namespace);
export const newNamespace = passthrough<input.NewNamespace>(namespace.extend({ name: text }));

const dataset = z.object({ description: maybe, frozen: yes, monotonic: yes, metadata, file_meta_requirements: rules });
export const datasetChange = passthrough<input.DatasetChange>(dataset.extend(metadataChange.shape).partial());
export const newDataset = passthrough<input.NewDataset>(dataset.partial().extend(named));

const category = z.object({ description: maybe, restricted: yes, definitions: rules, ...owned }).partial();
export const categoryChange = passthrough<input.CategoryChange>(category);
export const newCategory = passthrough<input.NewCategory>(category.extend({ path: text }));

export const newNamedQuery = passthrough<input.NewNamedQuery>(
  record.namedQuery
    .omit({ creator: true, created_timestamp: true })
    .partial({ description: true, metadata: true, parameters: true }),
);

const user = record.user.omit({ name: true, roles: true }).extend({ password: maybe }).partial();
export const userChange = passthrough<input.UserChange>(user);
export const newUser = passthrough<input.NewUser>(user.extend({ name: text }));

export const newRole = passthrough<input.NewRole>(record.role.partial({ description: true, members: true }));
export const roleChange = passthrough<input.RoleChange>(
  z.object({ description: maybe, add: list(text), remove: list(text) }).partial(),
);
