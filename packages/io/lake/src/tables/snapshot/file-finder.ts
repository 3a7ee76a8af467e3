import { existsSync, realpathSync } from 'node:fs';
import { posix } from 'node:path';
import { memoized } from '@cadastre/core/collections';
import { CadastreError, messageOf } from '@cadastre/core/errors';
import { byteSize, shellWord } from '@cadastre/core/text';
import { isOutside, located } from '@cadastre/lake/files/locate';
import { comparableUrl, isLocal, isLocation } from '@cadastre/storage/schemes';
import { readRequired, type StoredFile, UnreadableError } from '@cadastre/storage/storage';
import { isWithin, splitPath, withSlashes } from '@cadastre/system/paths';
import pMap from 'p-map';
import type { TableLocation } from '../format.ts';
import { below } from '../roots.ts';
import { unreadableTable } from './refusals.ts';

/** Of one file of a log or of manifests, also once it is inflated. Node's longest string is little more. */
export const MAX_METADATA_BYTES = 500_000_000;

const LEADS_UP = /(^|[\\/])\.\.([\\/]|$)/;
const SCHEME = /^[a-z][\w+.-]+:/i;

/** A path or URI from metadata in the one spelling that places are compared in. It is relative only if that was. */
export function plainLocation(uri: string): string {
  const local = uri.replace(/^file:(\/\/(localhost(?=\/))?)?(\/(?=[a-z]:))?/i, '');
  const [origin = ''] = /^[a-z][\w+.-]+:(\/\/[^/]*)?/i.exec(local) ?? [];
  const path = local.slice(origin.length);
  // In a bucket, two slashes are part of a key.
  const isPlain = !/(^|\/)\.\.?(\/|$)/.test(path) && (origin !== '' || !path.includes('//'));
  const start = isLocal(origin) ? origin : comparableUrl(origin);
  return start + (isPlain ? path : posix.normalize(path)).replace(/(?<=.)\/+$/, '');
}

/** A place under the names that metadata may have for it. */
function spellingsOf(place: string): string[] {
  const real = isLocal(place) && existsSync(place) ? [withSlashes(realpathSync(place))] : [];
  return [...new Set([plainLocation(place), ...real])];
}

export function isInPlaces(location: string, places: readonly string[]): boolean {
  return (
    isOutside(location) &&
    isLocation(location) &&
    !LEADS_UP.test(location) &&
    places.flatMap(spellingsOf).some((place) => isWithin(location, place))
  );
}

export function outsidePlaces(what: string, location: string): UnreadableError {
  const fix =
    isOutside(location) && isLocation(location)
      ? `To let it be read, scan with --allow ${shellWord(location)}, or with a folder above that`
      : 'That kind of storage is not supported, so leave the table out with --exclude';
  return new UnreadableError(`${what} ${location}, which is outside the places that the workspace names. ${fix}`);
}

/** Finds the files that a table's metadata names, and keeps it from leading anywhere that the workspace does not name. */
export class FileFinder {
  /** Whether a file was found that the table's listing lacks, so that the listing does not show every change. */
  isBeyondListing = false;
  private readonly listed: ReadonlyMap<string, StoredFile>;
  private readonly roots: readonly string[];
  /** Each with a folder around it, and where that is now. */
  private readonly formerRoots = new Map<string, readonly [from: string, to: string]>();
  /** What came before the last file's path in its URI. Most of a table's have the same, which saves parsing them. */
  private usualStart = '';
  private readonly isAllowed = memoized((folder: string) => isInPlaces(folder, this.table.places ?? []));

  constructor(
    private readonly table: TableLocation,
    listing: readonly StoredFile[],
  ) {
    this.listed = new Map(listing.map((file) => [file.path, file]));
    this.roots = spellingsOf(table.storage.location);
  }

  /** Takes paths below a place where the table once was as below its root. */
  movedFrom(uri: string): void {
    const former = plainLocation(uri);
    if (!former || this.formerRoots.has(former)) return;
    // If the folders above have the same names here, the whole warehouse was moved, with any files beside the table.
    const [from, to] = [former.split('/'), (this.roots[0] ?? '').split('/')];
    while (from.length > 1 && to.length > 1 && from.at(-1) === to.at(-1)) for (const steps of [from, to]) steps.pop();
    this.formerRoots.set(former, [from.join('/'), to.join('/')]);
  }

  isListed(path: string): boolean {
    return this.listed.has(path);
  }

  /** One text for all the ways to name a file. It checks nothing, since a file that was removed may have been anywhere. */
  spelled(uri: string): string {
    if (this.listed.has(uri)) return uri;
    const location = plainLocation(uri);
    const root = this.roots.find((one) => isWithin(location, one));
    return root ? location.slice(root.length).replace(/^\//, '') : location;
  }

  /** A file's path as a survey keeps it. Throws `UnreadableError` if it may not be read. */
  pathOf(uri: string): string {
    const usual = uri.startsWith(this.usualStart) ? uri.slice(this.usualStart.length) : uri;
    if (this.listed.has(usual)) return usual;
    const given = plainLocation(uri);
    const moved: string[] = [];
    for (const root of this.formerRoots.keys()) if (isWithin(given, root)) moved.push(below(given, root));
    const isRelative = !isOutside(given) && !SCHEME.test(given);
    const location = isRelative && moved.length === 0 ? plainLocation(`${this.roots[0]}/${given}`) : given;
    const inside = this.roots.some((root) => isWithin(location, root)) ? [this.spelled(location)] : [];
    // A location that ends in a slash leaves two in its files' paths, which a copy has as one.
    const own = [...inside, ...moved]
      .map((path) => path.replace(/^\/+/, ''))
      .filter((path) => !isOutside(path) && !LEADS_UP.test(path));
    const listed = own.find((path) => this.listed.has(path));
    if (listed && uri.endsWith(listed)) this.usualStart = uri.slice(0, -listed.length);
    if (listed) return listed;
    const beside = [...this.formerRoots.values()].flatMap(([from, to]) =>
      moved.length === 0 && from && isWithin(given, from) ? plainLocation(`${to}/${below(given, from)}`) : [],
    );
    const elsewhere = [...(inside.length ? [] : [location]), ...beside];
    const path = elsewhere.find((one) => this.isAllowed(splitPath(one).folder)) ?? own[0];
    if (path === undefined)
      throw outsidePlaces('its metadata names a file in', splitPath(elsewhere[0] ?? location).folder);
    return path;
  }

  /** Those of some paths that are there. */
  async find(paths: Iterable<string>): Promise<(path: string) => StoredFile | undefined> {
    const unlisted = [...new Set([...paths].filter((path) => !this.listed.has(path)))];
    const stats = await pMap(unlisted, (path) => this.stat(path), { concurrency: 16 });
    const found = new Map(stats.flatMap((file) => (file ? [[file.path, file] as const] : [])));
    // Nor would a listing show that a file has come which was missing elsewhere.
    this.isBeyondListing ||= found.size > 0 || unlisted.some(isOutside);
    return (path) => this.listed.get(path) ?? found.get(path);
  }

  /** Reads a whole file of metadata. Whatever is wrong with it is an `UnreadableError` that names it. */
  async read<T>(path: string, parse: (bytes: Buffer) => T | Promise<T>): Promise<T> {
    const file = this.listed.get(path) ?? (await this.stat(path));
    if (!file) throw unreadableTable(`its metadata needs ${path}, which is not there`);
    if (file.bytes > MAX_METADATA_BYTES)
      throw unreadableTable(`${path} is past the limit of ${byteSize(MAX_METADATA_BYTES)}`);
    const [storage, own] = await located(this.table.storage, file);
    const bytes = await readRequired(storage, own.path, 0, own.bytes);
    return interpreting(path, () => parse(Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length)));
  }

  private async stat(path: string): Promise<StoredFile | undefined> {
    const [storage, own] = await located(this.table.storage, { path });
    const file = await storage.stat(own.path);
    return file && { ...file, path };
  }
}

/** Runs code that takes metadata to have the shape that its specification gives. If it throws, the metadata has not. */
export async function interpreting<T>(what: string, action: () => T | Promise<T>): Promise<T> {
  try {
    return await action();
  } catch (error) {
    if (error instanceof CadastreError || error instanceof UnreadableError) throw error;
    // A parser's message may quote the text around the fault, which may be a personal column's bounds.
    const plain =
      error instanceof SyntaxError
        ? 'it is not JSON'
        : error instanceof TypeError && 'a required field is missing or of another type';
    const cause = plain || messageOf(error).split('\n')[0];
    throw unreadableTable(`${what} is damaged (${cause})`);
  }
}
