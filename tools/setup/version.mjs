// Changesets cannot version a root package, so during a release the root follows the package that it is built from.
import { readFileSync, writeFileSync } from 'node:fs';

const read = (file) => JSON.parse(readFileSync(file, 'utf8'));
const { version } = read('apps/cli/package.json');
writeFileSync('package.json', `${JSON.stringify({ ...read('package.json'), version }, null, 2)}\n`);
