import type { Entry } from '@cadastre/catalog/entry';
import { unknownAsset } from '@cadastre/catalog/names';
import { RegistryError } from '@cadastre/registry/errors';
import type { Snapshot } from '@cadastre/views/snapshot';
import { z } from 'zod';
import { documented, type typed } from '../api/common.ts';

export type Api = ReturnType<typeof typed>;

export const described = <T extends z.ZodType>(summary: string, reply: T) => documented('Catalog', summary, reply);

export const word = z.string().max(1000);

/** A parameter that may be given several times. */
export const repeated = z.union([word.transform((one) => [one]), z.array(word).max(200)]).optional();

export function entryNamed({ catalog }: Snapshot, name: string): Entry {
  const found = catalog.named(name);
  if (found.length === 1 && found[0]) return found[0];
  throw new RegistryError(found.length ? 'invalid' : 'not_found', unknownAsset(name, found, catalog.names));
}

export const nothingAsked = z.strictObject({});
