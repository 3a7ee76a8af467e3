// Builds the command, the library and the web app into dist/. Run it from the repository's root.
import { execFileSync } from 'node:child_process';
import { copyFileSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { build } from 'rolldown';

/** Libraries that every command loads. Node takes about a millisecond for each file, so they go into the bundle. */
const BUNDLED = [
  'commander',
  'ensure-string',
  'fastest-levenshtein',
  'get-east-asian-width',
  'murmurhash',
  'p-map',
  'yaml',
  'zod',
];

const installed = Object.keys(JSON.parse(readFileSync('package.json', 'utf8')).dependencies);

const OWN_COPY = '?settings';

/**
 * The library exports all of zod, which takes 30 ms to load. Every command validates `cadastre.yaml`, so its schema gets
 * a second copy, cut down to what it uses.
 */
const zodForSettings = {
  name: 'zod-for-settings',
  async resolveId(id, importer = '') {
    const isWanted = importer.endsWith(OWN_COPY) || id === 'zod/mini';
    const found = isWanted && (await this.resolve(id, importer.replace(OWN_COPY, '')));
    return found ? { id: found.id + OWN_COPY, moduleSideEffects: false } : null;
  },
  load: (id) => (id.endsWith(OWN_COPY) ? readFileSync(id.replace(OWN_COPY, ''), 'utf8') : null),
};

function licenceOf(library) {
  const folder = `node_modules/${library}`;
  const file = readdirSync(folder).find((name) => /^licen[cs]e/i.test(name));
  // With no file of its own, the licence ends the README.
  const text = readFileSync(`${folder}/${file ?? 'README.md'}`, 'utf8');
  return `${library}\n\n${file ? text : text.slice(text.search(/^#+ Licen[cs]e/m))}`;
}

await build({
  input: {
    cli: 'apps/cli/src/main.ts',
    index: 'apps/cli/src/index.ts',
    'sql-process': 'packages/api/operations/src/agent/sql-process.ts',
    'lake-worker': 'packages/io/lake/src/threads/worker.ts',
    'outline-worker': 'apps/cli/src/library/outline-worker.ts',
  },
  platform: 'node',
  transform: { target: 'node20' },
  external: (id) => installed.some((name) => !BUNDLED.includes(name) && (id === name || id.startsWith(`${name}/`))),
  // yaml's build for Node is CommonJS, from which unused code cannot be dropped.
  resolve: { alias: { yaml: resolve('node_modules/yaml/browser/index.js') } },
  plugins: [zodForSettings],
  preserveEntrySignatures: 'allow-extension',
  output: {
    dir: 'dist',
    cleanDir: true,
    comments: false,
    // Names and lines stay, for stack traces.
    minify: { mangle: false, compress: true, codegen: { removeWhitespace: false } },
    codeSplitting: {
      // Each file holds what the ones before it lack: for `--help`, to open a catalog, to look at storage, to run a query,
      // and to withhold personal data from a listing.
      groups: [
        { name: 'program', test: /cli[\\/]src[\\/]program\.ts|system[\\/]src[\\/](exit-hooks|wait)\.ts/, priority: 3 },
        { name: 'workspace', test: /library[\\/]open\.ts|cost[\\/]src[\\/]file-index\.ts/, priority: 2 },
        { name: 'storage', test: /drift[\\/](verify|degree)\.ts|query[\\/]engine\.ts|read-files\.ts/, priority: 1 },
        { name: 'query', test: /sql[\\/]src[\\/]session\.ts|parquet[\\/]scan\.ts/ },
        { name: 'privacy', test: /catalog[\\/]list\.ts/ },
      ],
    },
  },
});

writeFileSync('dist/THIRD-PARTY-LICENSES.txt', BUNDLED.map(licenceOf).join('\n\n'));

// `publish` copies this into every package, which then needs nothing else installed unless its files are in a bucket.
const READER_LIBRARIES = [
  'hyparquet',
  'hyparquet-compressors',
  'fzstd',
  'hysnappy',
  'fastest-levenshtein',
  'ensure-string',
  'murmurhash',
  'p-map',
];
await build({
  input: { index: 'packages/mesh/reader/src/index.ts' },
  platform: 'node',
  transform: { target: 'node20' },
  external: Object.keys(JSON.parse(readFileSync('packages/mesh/reader/package.json', 'utf8')).peerDependencies),
  output: {
    dir: 'dist/reader',
    entryFileNames: '[name].mjs',
    chunkFileNames: '[name].mjs',
    comments: false,
    minify: true,
  },
});
copyFileSync('packages/mesh/reader/src/reader.py', 'dist/reader.py');
copyFileSync('packages/mesh/reader/src/types.ts', 'dist/reader/index.d.mts');
writeFileSync(
  'dist/reader/LICENSES.txt',
  [readFileSync('LICENSE', 'utf8'), ...READER_LIBRARIES.map(licenceOf)].join('\n\n'),
);

execFileSync(process.execPath, ['node_modules/vite/bin/vite.js', 'build', 'apps/web'], {
  env: { ...process.env, NODE_ENV: 'production' },
  stdio: ['ignore', 2, 2],
});
