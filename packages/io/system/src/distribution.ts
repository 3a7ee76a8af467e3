import { resolve } from 'node:path';

/** The folder of the `cadastre` package that is running: above this code once it is bundled, and the repository before that. */
export const DISTRIBUTION = resolve(import.meta.dirname, import.meta.url.endsWith('.ts') ? '../../../..' : '..');
