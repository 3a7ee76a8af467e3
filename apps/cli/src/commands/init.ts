import { existsSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { InputError } from '@cadastre/core/errors';
import { Command } from 'commander';
import { command } from '../command.ts';
import { type Common, report } from '../io.ts';

const EXAMPLES = ['init product orders', 'init product @acme/orders --owner "checkout team"'];

const product = command('product', 'Make a package with one data product', EXAMPLES)
  .argument('[name]', "the package's name; its folder and its asset are named after it", 'my-product')
  .option('--owner <owner>', 'who owns its data')
  .action(async (name: string, options: Common & { owner?: string }) => {
    const [{ scaffold }, { CONFIG_FILE, Workspace }] = await Promise.all([
      import('@cadastre/product/scaffold'),
      import('@cadastre/workspace/workspace'),
    ]);
    // A path such as products/orders says where the package goes.
    const isScoped = name.startsWith('@');
    const folder = isScoped ? name.replace(/^.*?\//, '') : name;
    const files = scaffold({
      name: isScoped ? name : name.replace(/\/+$/, '').replace(/^.*\//, ''),
      owner: options.owner,
    });
    if (existsSync(folder) && readdirSync(folder).length > 0)
      throw new InputError(`${folder} is there already. Choose another name.`);
    const written = Object.entries(files).map(([path, content]) => [join(folder, path), content] as const);
    if (!Workspace.find())
      written.push([CONFIG_FILE, '# Products in this folder and up to two levels below are found by themselves.\n']);
    for (const [path, content] of written) {
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, content, { flag: 'wx' });
    }
    const paths = written.map(([path]) => path);
    report(options, { folder, files: paths }, () => [
      { items: paths.map((path) => `Wrote ${path}`) },
      `Describe your rows in ${join(folder, 'src/product.ts')}, then run "cadastre publish ${folder}" and "cadastre build".`,
    ]);
  });

export const init = new Command('init')
  .description('Start a new data product')
  .addHelpText('after', `\nExamples:\n  cadastre ${EXAMPLES[0]}`)
  .addCommand(product);
