import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { REPOSITORY } from './index.ts';

/** The code blocks of one language in the guide to reading from other tools, for a server at `url`. */
export function documented(language: string, url = 'http://127.0.0.1:8080'): string[] {
  const page = readFileSync(join(REPOSITORY, 'docs/guides/read-from-other-tools.md'), 'utf8');
  const blocks = [...page.matchAll(/^```(\w+)\n(.*?)^```/gms)].filter(([, kind]) => kind === language);
  return blocks.map(([, , code = '']) => code.replaceAll('http://127.0.0.1:8080', url));
}
