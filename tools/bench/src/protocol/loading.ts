import { grouped } from '@cadastre/core/text';
import { type CatalogFile, catalogFile, DATASETS, fidOf, NAMESPACE } from '../registry/catalog.ts';
import type { Contender } from './contender.ts';

const LOADED_AT_ONCE = 5000;

/** Declares the catalog, unless the server holds it already. */
export async function loadCatalog(server: Contender, total: number): Promise<void> {
  const held = Number.parseInt(await server.summary(`files where namespace = "${NAMESPACE}"`), 10);
  if (held === total) return;
  if (held) throw new Error(`${server.url} has ${held} files in "${NAMESPACE}". It must have none, or all ${total}.`);
  console.error(`Declaring ${grouped(total)} files to ${server.url}`);
  await server.json(`create_namespace?name=${NAMESPACE}`);
  for (const did of DATASETS) await server.json('create_dataset', { namespace: NAMESPACE, name: did.split(':')[1] });
  for (let start = 0; start < total; start += LOADED_AT_ONCE) {
    const files = Array.from({ length: Math.min(LOADED_AT_ONCE, total - start) }, (_, i) =>
      catalogFile(start + i, total),
    );
    // In this order each parent comes before its child.
    for (const did of DATASETS) {
      const batch = files.filter(({ datasets }) => datasets.includes(did));
      if (batch.length) await server.json(`declare_files?dataset=${did}`, batch);
    }
  }
}

/** Writes to a namespace of its own. No question finds these files, so a server can be measured again. */
export class Scratch {
  private made = 0;
  /** Declarations that the server acknowledged. */
  declared = 0;

  private constructor(
    readonly server: Contender,
    private readonly namespace: string,
    private readonly total: number,
  ) {}

  static async on(server: Contender, total: number): Promise<Scratch> {
    const namespace = `bench_${Date.now()}`;
    await server.json(`create_namespace?name=${namespace}`);
    await server.json('create_dataset', { namespace, name: 'new' });
    return new Scratch(server, namespace, total);
  }

  /** The body of a declaration of new files. Every second one has a parent in the catalog. */
  body(count: number): string {
    return JSON.stringify(Array.from({ length: count }, () => this.file(this.made++)));
  }

  async declare(body: string): Promise<{ fid: string }[]> {
    const files = await this.server.json<{ fid: string }[]>(`declare_files?dataset=${this.namespace}:new`, body);
    this.declared += files.length;
    return files;
  }

  /** How many files the server has in the dataset that they are declared to. */
  async count(): Promise<number> {
    return Number.parseInt(await this.server.summary(`files from ${this.namespace}:new`), 10);
  }

  private file(i: number): Partial<CatalogFile> {
    const { name, size, checksums, metadata } = catalogFile(this.total + i, this.total);
    return {
      namespace: this.namespace,
      name,
      size,
      checksums,
      metadata: { ...metadata, 'core.run_type': 'bench', 'core.event_count': i % 900, 'dune.config_file': 'bench.fcl' },
      parents: i % 2 ? [fidOf(i % this.total)] : [],
    };
  }
}
