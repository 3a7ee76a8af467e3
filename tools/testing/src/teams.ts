import { cpSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { publishPackage } from '@cadastre/product/publish';
import { Workspace } from '@cadastre/workspace/workspace';
import { tempFolder, writeFiles } from './index.ts';

/** The source of a product file. `shape` and `more` are TypeScript. */
export function productSource(name: string, shape: string, more: string): string {
  return `import { defineProduct, z } from 'cadastre';
export default defineProduct({ name: '${name}', owner: '${name} team', schema: z.object({ ${shape} }), ${more} });\n`;
}

/** One team's repository: a workspace that may publish `@acme/<name>`, and lists the packages that it installs. */
export class Team {
  readonly root = tempFolder();
  readonly warnings: string[] = [];
  private readonly installed = new Set<string>();

  constructor(
    readonly name = 'platform',
    private readonly settings: object = {},
  ) {}

  /** Copies in what another team has published, as npm would. */
  async install(other: Team, as = `@acme/${other.name}`): Promise<string> {
    const folder = join(this.root, 'node_modules', as);
    rmSync(folder, { recursive: true, force: true });
    const filter = (path: string): boolean => !/(versions\.json|_cadastre\/\w+\.json)$/.test(path);
    for (const name of ['package.json', 'published'])
      cpSync(join(other.root, name), join(folder, name), { recursive: true, filter });
    this.installed.add(as);
    await this.configure();
    return folder;
  }

  async publish(version: string, shape: string, more: string): Promise<this> {
    await this.configure();
    await writeFiles(this.root, {
      'package.json': JSON.stringify({ name: `@acme/${this.name}`, version, files: ['published'] }),
      'product.ts': productSource(this.name, shape, more),
    });
    await publishPackage(this.root, { workspace: new Workspace(this.root), warn: (text) => this.warnings.push(text) });
    return this;
  }

  /** One key to a line, so that a test can append more. */
  private configure(): Promise<string> {
    const settings = Object.entries({ packages: ['.', ...this.installed], ...this.settings });
    return writeFiles(this.root, {
      'cadastre.yaml': settings.map(([key, value]) => `${key}: ${JSON.stringify(value)}\n`).join(''),
    });
  }
}
