import { isAbsolute, relative, sep } from 'node:path';

export function withSlashes(path: string): string {
  return sep === '/' ? path : path.replaceAll(sep, '/');
}

/** A path relative to a folder if it lies inside, and otherwise as it is. */
export function shortPath(path: string, folder = process.cwd()): string {
  if (!isAbsolute(path)) return path;
  const below = withSlashes(relative(folder, path));
  return below === '..' || below.startsWith('../') || isAbsolute(below) ? path : below || '.';
}

export function joinPath(folder: string, path: string): string {
  return folder === '' || path === '' ? folder + path : `${folder.replace(/\/$/, '')}/${path}`;
}

export function splitPath(path: string): { folder: string; name: string } {
  const slash = path.lastIndexOf('/');
  return { folder: slash === 0 ? '/' : path.slice(0, Math.max(0, slash)), name: path.slice(slash + 1) };
}

export function isWithin(path: string, folder: string): boolean {
  return folder === '' || path === folder || path.startsWith(folder.endsWith('/') ? folder : `${folder}/`);
}
