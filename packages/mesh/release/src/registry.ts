import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { InputError, StorageError } from '@cadastre/core/errors';
import { scratchFolder } from '@cadastre/system/scratch';
import type { NpmPackage } from './npm-package.ts';
import { run } from './programs.ts';
import { type Side, sideAt } from './versions.ts';

const PUBLIC_HOST = /(^|\.)(npmjs\.(org|com)|yarnpkg\.com)\.?$/i;

export interface RegistryChoice {
  readonly registry?: string;
  /** Allows the public registry, from which nothing can be taken back. */
  readonly public?: boolean;
}

/** The folder whose `.npmrc` and lockfile hold for a package: that of its npm workspace, if it is in one. */
export function npmRoot(folder: string): string {
  const { stdout } = run(folder, 'npm', ['prefix']);
  return existsSync(join(stdout, 'package.json')) && stdout ? stdout : folder;
}

function urlInNpmConfig(root: string, key: string): string | undefined {
  return /^https?:\S+$/i.exec(run(root, 'npm', ['config', 'get', key]).stdout)?.[0];
}

const isSameUrl = (a: string, b: string): boolean => a.replace(/\/$/, '') === b.replace(/\/$/, '');

/** The one registry that a package goes to. Every call of npm is given it, so no other setting can send the package elsewhere. */
export class Registry {
  private constructor(
    readonly url: string,
    private readonly own: NpmPackage,
    private readonly root: string,
  ) {}

  /** `configured` is the registry in `cadastre.yaml`. */
  static of(own: NpmPackage, choice: RegistryChoice, configured?: string): Registry {
    const root = npmRoot(own.folder);
    const keys = [...(own.name.startsWith('@') ? [`${own.name.split('/')[0]}:registry`] : []), 'registry'];
    const pinned = keys.map((key) => own.publishConfig[key]).find((url) => typeof url === 'string');
    const url =
      choice.registry ??
      pinned ??
      configured ??
      keys.reduce<string | undefined>((found, key) => found ?? urlInNpmConfig(root, key), undefined);
    const choose = 'Give your own with --registry, or as release.registry in cadastre.yaml';
    if (!url || !/^https?:\/\//i.test(url) || !URL.canParse(url))
      throw new InputError(`No registry with an http(s) URL is set for ${own.name}. ${choose}.`);
    if (pinned && !isSameUrl(pinned, url))
      throw new InputError(
        `${own.name} has another registry as its publishConfig in package.json. Change that, or leave out --registry.`,
      );
    return new Registry(url, own, root).refusePublic(choice, choose);
  }

  /** Where the `npm publish` that runs this command is about to send a package. A scope's registry comes first, as it does for npm. */
  static ofRunningPublish(own: NpmPackage, choice: RegistryChoice, configured?: string): Registry {
    const root = npmRoot(own.folder);
    const key = `${own.name.split('/')[0]}:registry`;
    const scoped = own.name.startsWith('@') ? (own.publishConfig[key] ?? urlInNpmConfig(root, key)) : undefined;
    const url = String(
      scoped ?? own.publishConfig.registry ?? urlInNpmConfig(root, 'registry') ?? 'https://registry.npmjs.org',
    );
    const choose = 'Set publishConfig.registry in its package.json to your own, or use "cadastre release"';
    if (configured && !isSameUrl(configured, url))
      throw new InputError(`${own.name} would not go to release.registry of cadastre.yaml. ${choose}.`);
    return new Registry(url, own, root).refusePublic(choice, choose);
  }

  private refusePublic(choice: RegistryChoice, choose: string): this {
    if (choice.public || !PUBLIC_HOST.test(new URL(this.url).hostname)) return this;
    throw new InputError(
      `This would publish ${this.own.name} to the public npm registry, and a product's tarball holds its data. ${choose}. If it is open data, add --public.`,
    );
  }

  /** For messages, without a password. */
  get shown(): string {
    return this.url.replace(/\/\/[^/@]*@/, '//');
  }

  get flags(): string[] {
    const { name } = this.own;
    return [
      `--registry=${this.url}`,
      ...(name.startsWith('@') ? [`--${name.split('/')[0]}:registry=${this.url}`] : []),
    ];
  }

  /** The package's versions there. */
  versions(): string[] {
    const { ok, stdout, stderr } = run(this.root, 'npm', [
      'view',
      this.own.name,
      'versions',
      '--json',
      '--prefer-online',
      '--fetch-retries=1',
      ...this.flags,
    ]);
    if (ok) return [...new Set(stdout.match(/(?<=")\d+\.\d+\.\d+[^"]*(?=")/g))];
    if (`${stdout}${stderr}`.includes('E404')) return [];
    const code = /code (\w+)/.exec(stderr)?.[1] ?? stderr.split('\n')[0];
    throw new StorageError(
      `${this.shown} cannot be asked for ${this.own.name}: ${code}. Check the address, and your token for it.`,
    );
  }

  /** The manifests of one of them. */
  release(version: string): Side {
    const scratch = scratchFolder();
    try {
      const folder = scratch.pathOf('');
      const spec = `${this.own.name}@${version}`;
      run(this.root, 'npm', [
        'pack',
        spec,
        '--ignore-scripts',
        '--prefer-online',
        `--pack-destination=${folder}`,
        ...this.flags,
      ]);
      const tarball = readdirSync(folder).find((name) => name.endsWith('.tgz'));
      if (!tarball) throw new StorageError(`${spec} cannot be fetched from ${this.shown}, to compare with. Try again.`);
      return sideAt(join(folder, tarball));
    } finally {
      scratch.remove();
    }
  }
}
