import { execSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { InputError, messageOf } from '@cadastre/core/errors';
import { DISTRIBUTION } from '@cadastre/system/distribution';
import { scratchFolder } from '@cadastre/system/scratch';
import { NIGHTLY_WORKFLOW } from './nightly.ts';
import { scaffold } from './scaffold.ts';

const TARBALL = 'vendor/cadastre.tgz';

const json = (value: object): string => `${JSON.stringify(value, null, 2)}\n`;
const ownPackage = () => JSON.parse(readFileSync(join(DISTRIBUTION, 'package.json'), 'utf8'));

const PRODUCT = `import { defineProduct, z } from 'cadastre';

export default defineProduct({
  name: 'orders',
  owner: 'orders team',
  description: 'One row for each order',
  schema: z.object({
    id: z.int().describe('Identifies the order').meta({ unique: true }),
    day: z.iso.date().describe('The day that it was placed'),
    shop: z.enum(['web', 'store']),
    total: z.number().min(0),
  }),
  partitionKey: ['day'],
  // Each night's rows replace the days that they fall in, and the other days stay.
  mode: 'partitions',
  rows: { file: 'incoming.csv' },
  // A folder, or an s3://, gs:// or abfss:// URL. Without one, the files are kept in the package.
  location: process.env.PRODUCTS_LOCATION || undefined,
  questions: {
    daily: { select: ['id', 'total'], where: { day: '2024-01-02' } },
  },
});
`;

const ROWS = `id,day,shop,total
1,2024-01-01,web,12.50
2,2024-01-01,store,8.00
3,2024-01-02,web,40.00
4,2024-01-02,store,7.25
`;

const SCENARIO = `# What "cadastre measure" compares: the published key against another, on these questions.
rows: { assets: [orders] }
arrangements:
  published: { assets: [orders] }
  by_shop: { key: [shop] }
questions:
  daily: { select: [id, total], forEach: day }
  one_shop: { select: [total], where: { shop: web } }
`;

const SETTINGS = `# Folders in which to look for products.
packages: [packages/*]

# What "cadastre measure" evaluates when it is given no file.
scenario: scenarios/orders.yaml
`;

const readme = (name: string): string => `# ${name}

A mesh of data products. Each folder in \`packages/\` is an npm package whose \`src/product.ts\` defines its rows.

\`\`\`sh
npm install
npm start                                  # publishes every product, builds the catalog and measures the scenario
npm test                                   # publishes, then checks contracts, files and drift
npx cadastre init product packages/returns # adds a unit; run npm install afterwards
npx changeset                              # describes a change for the next release
npm run release -- --registry <url>        # checks the versions, and publishes the packages there
\`\`\`

\`.github/workflows/nightly.yml\` runs \`npm run nightly\`. Put the step that fetches each night's rows before it. Set the
repository variable \`PRODUCTS_LOCATION\` to an \`s3://\`, \`gs://\` or \`abfss://\` URL before you rely on it, and give the workflow
that store's credentials: without a location, earlier nights are kept only in the workflow's cache.

Cadastre is not on the public registry, so it is installed from \`${TARBALL}\`. To upgrade, run \`npm install\` with a newer tarball.
`;

/** The text files of a new mesh, by path. */
export function meshFiles(name: string): Record<string, string> {
  const { devDependencies: tools, engines } = ownPackage();
  const scope =
    name
      .toLowerCase()
      .replace(/[^a-z0-9._-]+/g, '-')
      .replace(/^[^a-z0-9]+/, '') || 'mesh';
  const unit = JSON.parse(scaffold({ name: `@${scope}/orders` })['package.json'] ?? '');
  // Packing ships what the last night published, and reads no rows.
  unit.scripts.prepack = 'cadastre publish --current 1>&2';
  unit.scripts.prepublishOnly = `${unit.scripts.prepack} && cadastre release --guard 1>&2`;
  return {
    'package.json': json({
      name: scope,
      private: true,
      type: 'module',
      engines,
      workspaces: ['packages/*'],
      scripts: {
        build: 'cadastre publish --all',
        start: 'npm run -s build && cadastre list && cadastre measure',
        test: 'npm run -s build && cadastre check && cadastre verify && cadastre drift',
        release: 'cadastre release',
        nightly: 'cadastre publish --all && cadastre check && cadastre drift && cadastre gc --apply',
      },
      nx: { includedScripts: [] },
      devDependencies: { '@changesets/cli': tools['@changesets/cli'], cadastre: `file:${TARBALL}`, nx: tools.nx },
    }),
    // A cached publish would put an earlier night's manifest back.
    'nx.json': json({
      defaultBase: 'main',
      analytics: false,
      neverConnectToCloud: true,
      useDaemonProcess: false,
      targetDefaults: { build: { cache: false, dependsOn: ['^build'] } },
    }),
    '.changeset/config.json': json({
      changelog: '@changesets/cli/changelog',
      commit: false,
      access: 'restricted',
      baseBranch: 'main',
      updateInternalDependencies: 'patch',
    }),
    '.github/workflows/nightly.yml': NIGHTLY_WORKFLOW,
    '.gitignore': 'node_modules/\n.nx/\n.cadastre/\npublished/\n',
    'README.md': readme(scope),
    'cadastre.yaml': SETTINGS,
    'scenarios/orders.yaml': SCENARIO,
    'packages/orders/package.json': json(unit),
    'packages/orders/src/product.ts': PRODUCT,
    'packages/orders/incoming.csv': ROWS,
  };
}

/** Packs the running Cadastre into a mesh, since that name on the public registry would be someone else's package. */
export function vendorCadastre(folder: string): string {
  const { scripts, workspaces, nx, ...shipped } = ownPackage();
  const scratch = scratchFolder();
  try {
    const copy = scratch.pathOf('cadastre');
    for (const name of [...shipped.files, 'LICENSE'].filter((one) => existsSync(join(DISTRIBUTION, one))))
      cpSync(join(DISTRIBUTION, name), join(copy, name), { recursive: true });
    writeFileSync(join(copy, 'package.json'), json(shipped));
    let packed: string;
    try {
      // Settings of the npm that started this command, such as a workspace, do not apply to this one.
      const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !name.startsWith('npm_')));
      packed = execSync('npm pack --silent', { cwd: copy, env, encoding: 'utf8', stdio: 'pipe' }).trim();
    } catch (error) {
      throw new InputError(`"npm pack" failed, and a mesh needs npm: ${messageOf(error).split('\n').at(1)}.`);
    }
    mkdirSync(join(folder, 'vendor'), { recursive: true });
    cpSync(join(copy, packed), join(folder, TARBALL));
    return TARBALL;
  } finally {
    scratch.remove();
  }
}
