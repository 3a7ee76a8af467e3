import { resolve } from 'node:path';
import { codeOf, InputError } from '@cadastre/core/errors';
import { splitPath, withSlashes } from '@cadastre/system/paths';
import { canonicalAuthority, isAzureAuthority } from './azure/url.ts';
import type { Bucket } from './bucket/bucket.ts';
import { type BucketOptions, optionsOf } from './bucket/options.ts';
import { DiskStorage } from './disk/disk.ts';
import type { Storage } from './storage.ts';

/** A kind of object store. A URL's authority is what lies between its scheme and its path. */
interface Scheme {
  /** What its URLs may begin with. Locations are stored with the first. */
  readonly prefixes: readonly [string, ...string[]];
  /** For messages. */
  readonly example: string;
  /** The npm packages that it needs, which are optional for `@cadastre/reader`. */
  readonly libraries: string;
  isAuthority(authority: string): boolean;
  /** For a store in which one bucket has several spellings. */
  canonical?(authority: string): string;
  /** Loads its library only now, so that other commands do not wait for it. */
  load(): Promise<{ openBucket(authority: string, options: BucketOptions): Promise<Bucket> }>;
}

/** A name becomes part of a host or a path, so it may hold nothing that ends one. */
const isBucketName = (name: string): boolean => /^[a-z0-9][\w.-]*$/i.test(name);

const SCHEMES: readonly Scheme[] = [
  {
    prefixes: ['s3://', 's3a://', 's3n://'],
    example: 's3://bucket/prefix',
    libraries: '@aws-sdk/client-s3',
    isAuthority: isBucketName,
    load: () => import('./s3/s3.ts'),
  },
  {
    prefixes: ['gs://', 'gcs://'],
    example: 'gs://bucket/prefix',
    libraries: '@google-cloud/storage',
    isAuthority: isBucketName,
    load: () => import('./gcs/gcs.ts'),
  },
  {
    prefixes: ['abfss://', 'abfs://', 'wasbs://', 'wasb://', 'az://', 'azure://'],
    example: 'az://container/prefix or abfss://container@account.dfs.core.windows.net/prefix',
    libraries: '@azure/storage-blob and @azure/identity',
    isAuthority: isAzureAuthority,
    canonical: canonicalAuthority,
    load: () => import('./azure/azure.ts'),
  },
];

/** The kinds of location that can be given, for messages. */
export const LOCATION_FORMS = 'a path or an s3://, gs://, az:// or abfss:// URL';

/** A single letter before the colon is a Windows drive. */
const PREFIX = /^[a-z][a-z0-9+]+:\/\//i;

const SIGNATURE = /\?(.*&)?(sig|(x-amz-|x-goog-)?signature)=/is;

export const isLocal = (location: string): boolean => !PREFIX.test(location);

export const withoutScheme = (location: string): string => location.replace(PREFIX, '');

/** A URL without the password or the query that it may have. */
const shown = (url: string): string => url.replace(/(?<=:\/\/)[^/@]*:.*@/s, '').replace(/\?.*/s, '');

interface Url {
  readonly scheme: Scheme;
  readonly authority: string;
  /** Empty, or beginning with `/`. */
  readonly path: string;
}

function parse(url: string): Url | { problem: string } {
  const prefix = PREFIX.exec(url)?.[0].toLowerCase() ?? '';
  const scheme = SCHEMES.find(({ prefixes }) => prefixes.includes(prefix));
  if (!scheme) return { problem: `${shown(url)} is a kind of storage that is not supported. Give ${LOCATION_FORMS}.` };
  if (SIGNATURE.test(url) || /^[^/@]*:.*@/s.test(withoutScheme(url)))
    return {
      problem: `The URL of ${shown(url)} holds credentials, which would be stored. Give them in the environment.`,
    };
  const [authority = '', ...steps] = withoutScheme(url).replace(/\/+$/, '').split('/');
  if (scheme.isAuthority(authority)) return { scheme, authority, path: ['', ...steps].join('/') };
  return { problem: `${shown(url)} names no bucket or container of that store. Write it as ${scheme.example}.` };
}

function canonical(url: string): Url & { bucket: string } {
  const parsed = parse(url);
  if ('problem' in parsed) throw new InputError(parsed.problem);
  const authority = parsed.scheme.canonical?.(parsed.authority) ?? parsed.authority;
  return { ...parsed, authority, bucket: parsed.scheme.prefixes[0] + authority };
}

/** Whether a text names a place in some kind of storage that is supported. */
export function isLocation(text: string): boolean {
  return isLocal(text) ? text !== '' : !('problem' in parse(text));
}

/** A URL in its one spelling, or `undefined` for a path on disk. Throws `InputError` for a URL that cannot be used. */
export function canonicalUrl(location: string): string | undefined {
  if (isLocal(location)) return undefined;
  const { bucket, path } = canonical(location);
  return bucket + path;
}

/**
 * Equal text for the same place, to compare the URLs in a table's metadata with its root. It never throws: a path, or a
 * URL that `canonicalUrl` refuses, only loses its last slashes.
 */
export function comparableUrl(location: string): string {
  try {
    return canonicalUrl(location) ?? location.replace(/(?<=.)\/+$/, '');
  } catch {
    return location.replace(/\/+$/, '');
  }
}

/** The canonical URL of the bucket or container that holds a location, or `undefined` for a path on disk. */
export function bucketUrl(location: string): string | undefined {
  return isLocal(location) ? undefined : canonical(location).bucket;
}

/** Whether a lake is an Iceberg REST catalog, and no storage. */
export const isCatalogUrl = (location: string): boolean => /^https?:\/\//i.test(location);

function catalogUrl(url: string): string {
  if (URL.canParse(url) && !/^\w+:\/\/[^/]*@|[?#]/.test(url)) return url.replace(/\/+$/, '');
  throw new InputError(
    "Give an Iceberg REST catalog's URL as https://host/path, with no user, password or query. Its token goes in CADASTRE_ICEBERG_TOKEN.",
  );
}

/** A path or URL in its one spelling, taking a relative path from a folder. */
export function absoluteLocation(location: string, from: string): string {
  if (isCatalogUrl(location)) return catalogUrl(location);
  return canonicalUrl(location) ?? withSlashes(resolve(from, location));
}

/** The folder that holds a location, and its name there. The root of a disk or of a bucket has none. */
export function parentOf(location: string): { folder: string; name: string } | undefined {
  const parent = splitPath(location);
  return parent.name && (isLocal(location) || withoutScheme(location).includes('/')) ? parent : undefined;
}

/** Kept for the process, with their connections, credentials and regions. */
const buckets = new Map<string, Promise<Bucket>>();

export async function openStorage(location: string): Promise<Storage> {
  if (isLocal(location)) return new DiskStorage(location);
  const { scheme, authority, bucket, path } = canonical(location);
  const options = optionsOf(bucket);
  const key = JSON.stringify([bucket, options]);
  const opening = buckets.get(key) ?? scheme.load().then(({ openBucket }) => openBucket(authority, options));
  buckets.set(key, opening);
  try {
    const [opened, { BucketStorage }] = await Promise.all([opening, import('./bucket/bucket-storage.ts')]);
    return new BucketStorage(bucket + path, opened, path && `${path.slice(1)}/`, options);
  } catch (error) {
    buckets.delete(key);
    if (codeOf(error) !== 'ERR_MODULE_NOT_FOUND') throw error;
    throw new InputError(`Install ${scheme.libraries} to read the files at ${location}.`);
  }
}
