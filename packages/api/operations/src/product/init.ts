import { readdirSync, rmSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { InputError } from '@cadastre/core/errors';
import { meshFiles, vendorCadastre } from '@cadastre/product/init/mesh';
import { scaffold } from '@cadastre/product/init/scaffold';
import { saveFile } from '@cadastre/system/output-file';
import { quietly } from '@cadastre/system/scratch';
import { CONFIG_FILE } from '@cadastre/workspace/workspace';
import type { Context } from '../context.ts';

export interface InitOptions {
  readonly owner?: string;
  /** The npm registry that its data may go to. */
  readonly registry?: string;
}

export interface Initialized {
  readonly folder: string;
  readonly files: readonly string[];
}

/** Runs `write` if a folder is new or empty, apart from git's own. Half a project would keep a second attempt from starting. */
function inNewFolder(context: Context, folder: string, write: () => string[]): Initialized {
  const path = context.path(folder);
  const before = statSync(path, { throwIfNoEntry: false });
  const contents = (): string[] => readdirSync(path).filter((name) => name !== '.git');
  if (before && (!before.isDirectory() || contents().length > 0))
    throw new InputError(`${folder} is there already. Choose another name.`);
  try {
    return { folder, files: write() };
  } catch (error) {
    for (const made of before ? contents().map((name) => join(path, name)) : [path])
      quietly(() => rmSync(made, { recursive: true }));
    throw error;
  }
}

function saveAll(context: Context, folder: string, files: Readonly<Record<string, string>>): string[] {
  return Object.entries(files).map(([path, content]) => {
    saveFile(context.path(join(folder, path)), content);
    return join(folder, path);
  });
}

export function initMesh(context: Context, folder: string): Initialized {
  const files = meshFiles(basename(context.path(folder)));
  return inNewFolder(context, folder, () => [
    ...saveAll(context, folder, files),
    join(folder, vendorCadastre(context.path(folder))),
  ]);
}

export function initProduct(context: Context, name = 'my-product', { owner, registry }: InitOptions = {}): Initialized {
  // A path such as products/orders says where the package goes.
  const isScoped = name.startsWith('@');
  const folder = isScoped ? name.replace(/^.*?\//, '') : name;
  const files = scaffold({ name: isScoped ? name : name.replace(/\/+$/, '').replace(/^.*\//, ''), owner, registry });
  const settings = '# Products in this folder and up to two levels below are found by themselves.\n';
  const needsSettings = !context.findWorkspace();
  return inNewFolder(context, folder, () => [
    ...saveAll(context, folder, files),
    ...saveAll(context, '', needsSettings ? { [CONFIG_FILE]: settings } : {}),
  ]);
}
