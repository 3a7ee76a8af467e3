import type { Entry } from '@cadastre/catalog/entry';
import { unknownAsset } from '@cadastre/catalog/names';
import { RegistryError } from '@cadastre/registry/errors';
import type { Snapshot } from '@cadastre/views/snapshot';
import type {
  FastifyBaseLogger,
  FastifyInstance,
  RawReplyDefaultExpression,
  RawRequestDefaultExpression,
  RawServerDefault,
} from 'fastify';
import type { ZodTypeProvider } from 'fastify-type-provider-zod';
import { z } from 'zod';

export type Api = FastifyInstance<
  RawServerDefault,
  RawRequestDefaultExpression,
  RawReplyDefaultExpression,
  FastifyBaseLogger,
  ZodTypeProvider
>;

export const tags = ['Catalog'];
export const word = z.string().max(1000);
export const flag = z.stringbool().optional();

/** A parameter that may be given several times. */
export const repeated = z.union([word.transform((one) => [one]), z.array(word).max(200)]).optional();

export function entryNamed({ catalog }: Snapshot, name: string): Entry {
  const found = catalog.named(name);
  if (found.length === 1 && found[0]) return found[0];
  throw new RegistryError(found.length ? 'invalid' : 'not_found', unknownAsset(name, found, catalog.names));
}
