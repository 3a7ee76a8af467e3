// Installs dependencies when they are missing or the lockfile has changed, so that every npm script works on a fresh clone.
import { execSync } from 'node:child_process';
import { statSync } from 'node:fs';

const modified = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs;
const installed = modified('node_modules/.package-lock.json');
// npm writes its two lockfiles a moment apart, in either order.
const SAME_INSTALL_MS = 5000;

if (installed === undefined || modified('package-lock.json') > installed + SAME_INSTALL_MS) {
  console.error('Installing dependencies…');
  execSync('npm ci --include=dev --ignore-scripts --no-audit --no-fund', {
    // An outer `npm install -g` passes its settings down through the environment.
    env: { ...process.env, npm_config_global: 'false', npm_config_location: 'project', npm_config_dry_run: 'false' },
    stdio: ['ignore', 2, 2],
  });
}
await import('./grammar.mjs');
