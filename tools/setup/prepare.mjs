// Builds dist/ for `npm install`, `npm pack` and installs from a git URL, where nx has no checkout to work in.
import { execSync } from 'node:child_process';

const { env } = process;
if (env._PACOTE_NO_PREPARE_ && env.npm_config_global === 'true' && env.npm_config_install_links !== 'true') {
  console.error('A global install from git leaves a dangling link. Run it again with: npm install -g --install-links');
  process.exit(1);
}
await import('./install.mjs');
await import('./bundle.mjs');
execSync('node node_modules/tsup/dist/cli-default.js', { stdio: ['ignore', 2, 2] });
