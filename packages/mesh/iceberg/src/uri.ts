import { isLocal } from '@cadastre/storage/schemes';

/**
 * A location as Iceberg's metadata has it, with nothing escaped. PyIceberg would end a `file:` URI at `?` or `#`, and
 * takes a bare path whole.
 */
export function uriOf(location: string): string {
  return !isLocal(location) || /[?#]/.test(location) ? location : `file:///${location.replace(/^\//, '')}`;
}
