import type { Json, Metadata, Scalar } from '@cadastre/core/json';
import { RULE_TYPES } from '@cadastre/registry/model';
import { z } from 'zod';
import { list } from './common.ts';

// What the routes give. These schemas describe; the compiler holds each route's reply to them.

export const text = z.string();
const maybe = text.nullable();
const time = z.number().describe('Seconds since 1970 UTC');

export const json = z.custom<Json>().describe('Any JSON value');
export const scalar = z.custom<Scalar>().meta({ type: ['string', 'number', 'boolean'] });
export const metadata = z.custom<Metadata>().meta({ type: 'object', additionalProperties: true });
export const bytes = z.custom<number | bigint>().meta({ type: 'integer', format: 'int64', minimum: 0 });
export const did = text.describe('namespace:name');

export const named = { namespace: text, name: text };
export const owned = { owner_user: maybe, owner_role: maybe };
const created = { creator: maybe, created_timestamp: time };
const updated = { updated_by: maybe, updated_timestamp: time.nullable() };

export const rules = z.record(
  text,
  z
    .object({
      type: z.enum(RULE_TYPES),
      values: list(json),
      min: scalar,
      max: scalar,
      pattern: text,
      required: z.boolean(),
      indexed: z.boolean(),
      description: text,
    })
    .partial(),
);

export const namespace = z.object({ name: text, description: maybe, ...owned, ...created });

const fileName = z.object({ fid: text, ...named });

export const file = fileName.extend({
  size: bytes,
  checksums: z.record(text, text),
  ...created,
  ...updated,
  retired: z.boolean(),
  retired_by: maybe,
  retired_timestamp: time.nullable(),
  metadata: metadata.optional(),
  parents: list(fileName).optional(),
  children: list(fileName).optional(),
  datasets: list(z.object(named)).optional(),
});

export const dataset = z.object({
  ...named,
  description: maybe,
  frozen: z.boolean(),
  monotonic: z.boolean(),
  metadata,
  file_meta_requirements: rules,
  file_count: z.int(),
  ...created,
  ...updated,
  parents: list(did).optional(),
  children: list(did).optional(),
});

export const category = z.object({
  path: text,
  description: maybe,
  restricted: z.boolean(),
  definitions: rules,
  ...owned,
  ...created,
});

export const namedQuery = z.object({
  ...named,
  source: text,
  description: maybe,
  metadata,
  parameters: z.record(text, scalar.nullable()),
  ...created,
});

export const user = z.object({
  name: text,
  full_name: maybe,
  email: maybe,
  admin: z.boolean(),
  auid: maybe.describe('The subject by which a token issuer knows this user'),
  dns: list(text).describe("The subjects of this user's certificates"),
  roles: list(text),
});

export const role = z.object({ name: text, description: maybe, members: list(text) });

export const auditEntry = z.object({
  id: z.int(),
  timestamp: time,
  user: maybe,
  action: text,
  target: text,
  details: metadata,
});

export const counted = z.object({ count: z.int() });
