import type { Path } from '@cadastre/core/problems';
import type { YamlSource } from '@cadastre/core/yaml';

const MAX_STEPS = 100;

/** The text of a document is limited in depth already, but an alias inside its own anchor has no end. */
export function refuseEndless(source: YamlSource, path: Path): void {
  if (path.length <= MAX_STEPS) return;
  throw source.error([
    { path: path.slice(0, 2), message: 'An alias here leads back into itself. Write its value out.' },
  ]);
}
