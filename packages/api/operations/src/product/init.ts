import { existsSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { InputError } from '@cadastre/core/errors';
import { scaffold } from '@cadastre/product/scaffold';
import { CONFIG_FILE } from '@cadastre/workspace/workspace';
import type { Context } from '../context.ts';

export interface InitOptions {
  readonly owner?: string;
}

export interface Initialized {
  readonly folder: string;
  readonly files: readonly string[];
}

export function initProduct(context: Context, name = 'my-product', { owner }: InitOptions = {}): Initialized {
  // A path such as products/orders says where the package goes.
  const isScoped = name.startsWith('@');
  const folder = isScoped ? name.replace(/^.*?\//, '') : name;
  const files = scaffold({ name: isScoped ? name : name.replace(/\/+$/, '').replace(/^.*\//, ''), owner });
  if (existsSync(context.path(folder)) && readdirSync(context.path(folder)).length > 0)
    throw new InputError(`${folder} is there already. Choose another name.`);
  const written = Object.entries(files).map(([path, content]) => [join(folder, path), content] as const);
  if (!context.findWorkspace())
    written.push([CONFIG_FILE, '# Products in this folder and up to two levels below are found by themselves.\n']);
  for (const [path, content] of written) {
    mkdirSync(dirname(context.path(path)), { recursive: true });
    writeFileSync(context.path(path), content, { flag: 'wx' });
  }
  return { folder, files: written.map(([path]) => path) };
}
