import { join } from 'node:path';
import { command, group } from '../command.ts';
import { type Common, report } from '../io.ts';

const EXAMPLES = ['init product orders', 'init product @acme/orders --owner "checkout team"'];

const product = command('product', 'Create a package with one data product', EXAMPLES)
  .argument('[name]', "the package's name; its folder and its asset are named after it", 'my-product')
  .option('--owner <owner>', 'the person or team that owns the data')
  .option('--registry <url>', 'the npm registry that the package may be released to')
  .runs(async (cadastre, name: string, options: Common & { owner?: string; registry?: string }) => {
    const { folder, files } = await cadastre.init.product(name, options);
    report(options, { folder, files }, () => [
      { items: files.map((path) => `Wrote ${path}`) },
      `Describe your rows in ${join(folder, 'src/product.ts')}, then run "cadastre publish ${folder}" and "cadastre build".`,
    ]);
  });

const mesh = command('mesh', 'Create a repository for several products, with a nightly job', ['init mesh acme-data'])
  .argument('<folder>', 'a new or empty folder, whose name becomes the npm scope of the packages')
  .runs(async (cadastre, name: string, options: Common) => {
    const { folder, files } = await cadastre.init.mesh(name);
    report(options, { folder, files }, () => [
      { items: files.map((path) => `Wrote ${path}`) },
      `In ${folder}, run "npm install" and "npm start".`,
    ]);
  });

export const init = group('init', 'Create a data product, or a repository for several', [product, mesh]);
