import { resolve } from 'node:path';
import { codeOf, InputError } from '@cadastre/core/errors';
import { splitPath, withSlashes } from '@cadastre/system/paths';
import { DiskStorage } from './disk/disk.ts';
import type { Storage } from './storage.ts';

interface Scheme {
  /** What its URLs may begin with. Locations are stored with the first. A plain path has none. */
  readonly prefixes: readonly string[];
  /** How a message names a location of this kind. */
  readonly form: string;
  /** The npm package that it needs, which is optional for `@cadastre/reader`. */
  readonly library?: string;
  /** Loads its library only now, so that other commands do not wait for it. */
  open(location: string): Promise<Storage>;
}

const SCHEMES = {
  disk: { prefixes: [], form: 'a path', open: async (location) => new DiskStorage(location) },
  s3: {
    prefixes: ['s3://', 's3a://', 's3n://'],
    form: 'an s3:// URL',
    library: '@aws-sdk/client-s3',
    open: async (location) => new (await import('./s3/s3.ts')).S3Storage(location),
  },
} satisfies Record<string, Scheme>;

const ALL: readonly Scheme[] = Object.values(SCHEMES);

/** The kinds of location that can be given, for messages. */
export const LOCATION_FORMS = ALL.map(({ form }) => form).join(' or ');

/** A single letter before the colon is a Windows drive. */
const PREFIX = /^[a-z][a-z0-9+]+:\/\//i;

export const isLocal = (location: string): boolean => !PREFIX.test(location);

export const withoutScheme = (location: string): string => location.replace(PREFIX, '');

function findScheme(location: string): Scheme | undefined {
  const prefix = PREFIX.exec(location)?.[0].toLowerCase();
  return prefix ? ALL.find(({ prefixes }) => prefixes.includes(prefix)) : SCHEMES.disk;
}

function schemeOf(location: string): Scheme {
  const scheme = findScheme(location);
  if (scheme) return scheme;
  throw new InputError(`${location} is a kind of storage that is not supported. Give ${LOCATION_FORMS}.`);
}

/** Whether a text names a place in some kind of storage that is supported. */
export function isLocation(text: string): boolean {
  return findScheme(text) !== undefined && (isLocal(text) ? text !== '' : /^[^/]/.test(withoutScheme(text)));
}

/** A URL in its one spelling, or `undefined` for a path on disk. Throws `InputError` for an unknown scheme. */
export function canonicalUrl(location: string): string | undefined {
  const [prefix] = schemeOf(location).prefixes;
  return prefix && prefix + withoutScheme(location).replace(/\/+$/, '');
}

/** A path or URL in its one spelling, taking a relative path from a folder. */
export function absoluteLocation(location: string, from: string): string {
  return canonicalUrl(location) ?? withSlashes(resolve(from, location));
}

/** The folder that holds a location, and its name there. The root of a disk or of a bucket has none. */
export function parentOf(location: string): { folder: string; name: string } | undefined {
  const parent = splitPath(location);
  return parent.name && (isLocal(location) || withoutScheme(location).includes('/')) ? parent : undefined;
}

export async function openStorage(location: string): Promise<Storage> {
  const { open, library } = schemeOf(location);
  return open(location).catch((error) => {
    if (codeOf(error) !== 'ERR_MODULE_NOT_FOUND' || !library) throw error;
    throw new InputError(`Install ${library} to read the files at ${location}.`);
  });
}
