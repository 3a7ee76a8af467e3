import { cpSync, existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { vendorCadastre } from '@cadastre/product/init/mesh';
import { mustRun, REPOSITORY } from './index.ts';

/** The environment of a user's shell: without what `npm run` and the test runner have added. */
export function plainEnv(): NodeJS.ProcessEnv {
  const added = Object.keys(process.env).filter((name) =>
    /^(npm_(package|lifecycle|config_local_prefix|command)|NX_|VITEST|NODE_ENV|INIT_CWD)/.test(name),
  );
  const path = (process.env.PATH ?? '').split(':').filter((folder) => !folder.includes('node_modules'));
  return { ...Object.fromEntries(added.map((name) => [name, undefined])), PATH: path.join(':'), NO_COLOR: '1' };
}

/** Copies the checkout as git sees it into a repository of its own, with nothing installed or built. */
export async function copyCheckout(folder: string): Promise<string> {
  const listed = await mustRun(REPOSITORY, 'git', ['ls-files', '-z', '--cached', '--others', '--exclude-standard']);
  for (const path of listed.split('\0')) {
    if (path && existsSync(join(REPOSITORY, path))) cpSync(join(REPOSITORY, path), join(folder, path));
  }
  await mustRun(folder, 'git', ['init', '--quiet', '--initial-branch', 'main']);
  await mustRun(folder, 'git', ['config', 'user.name', 'test']);
  await mustRun(folder, 'git', ['config', 'user.email', 'test@example.invalid']);
  await commitAll(folder);
  return folder;
}

export async function commitAll(folder: string): Promise<void> {
  await mustRun(folder, 'git', ['add', '--all']);
  await mustRun(folder, 'git', ['commit', '--quiet', '--no-gpg-sign', '--message', 'Change']);
}

/** Type-checks a consumer's file with this repository's compiler, against what the consumer has installed. */
export function typeCheck(folder: string, file: string): Promise<string> {
  const options = [
    '--strict',
    '--noEmit',
    '--module',
    'nodenext',
    '--target',
    'es2023',
    '--ignoreConfig',
    '--types',
    'node',
  ];
  const types = ['--typeRoots', join(REPOSITORY, 'node_modules/@types')];
  return mustRun(folder, process.execPath, [
    join(REPOSITORY, 'node_modules/typescript/bin/tsc'),
    ...options,
    ...types,
    file,
  ]);
}

/** Installs the tarball of the built checkout in a folder, as a user would, and gives the path of its command. */
export async function installedCadastre(folder: string): Promise<string> {
  const tarball = join(folder, vendorCadastre(folder));
  writeFileSync(join(folder, 'package.json'), '{ "private": true }');
  await mustRun(folder, 'npm', ['install', '--no-audit', '--no-fund', tarball], plainEnv());
  return join(folder, 'node_modules/.bin/cadastre');
}
