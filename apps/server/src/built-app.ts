import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { InputError } from '@cadastre/core/errors';
import { readText } from '@cadastre/system/files';
import type { WebApp } from '@cadastre/views/site';

/** Nothing but the app's own files, and no script or style inside a page. */
export const POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  "connect-src 'self'",
  "img-src 'self'",
  "font-src 'self'",
  "base-uri 'none'",
  "form-action 'self'",
  "style-src 'self'",
].join('; ');

/** `dist/web`: beside this code once it is bundled, and at the repository's root before that. */
export const APP_FOLDER = import.meta.url.endsWith('.ts')
  ? resolve(import.meta.dirname, '../../../dist/web')
  : join(import.meta.dirname, 'web');

/** The app's one page, with more tags in its head. */
export function appPage(tags: string): string {
  const file = join(APP_FOLDER, 'index.html');
  if (!existsSync(file)) throw new InputError('The web app has not been built. Run "npm run build" in the checkout.');
  return readText(file).replace('<!--settings-->', () => tags);
}

export const builtApp: WebApp = { folder: APP_FOLDER, policy: POLICY, page: appPage };
