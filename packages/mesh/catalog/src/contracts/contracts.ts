import type { Contract, Field } from '@cadastre/contract/contract';
import { assetNameIn, dbtOriginOf } from '@cadastre/contract/dbt/origin';
import { NO_OWNER } from '@cadastre/contract/owner';
import { MANIFEST_FILE } from '@cadastre/contract/package-layout';
import { InputError } from '@cadastre/core/errors';
import { pathText } from '@cadastre/core/problems';
import { suggest } from '@cadastre/core/suggest';
import { count, fold } from '@cadastre/core/text';
import { readIfPresent } from '@cadastre/system/files';
import { joinPath, shortPath } from '@cadastre/system/paths';
import { readConfig } from '@cadastre/workspace/config';
import type { Catalog } from '../catalog.ts';
import { type Entry, placeOf } from '../entry.ts';
import { inputName } from '../products/majors.ts';
import { type Declaration, type Diagnostic, diagnosticOf, diagnosticText, readEntityFiles } from './entity-files.ts';

const MOST_SHOWN = 50;

/** A declaration, with the asset that it is about if the catalog has that. */
export interface Bound extends Declaration {
  readonly entry?: Entry;
  /** Its file is not on this machine, so the contract comes from the stored catalog. */
  readonly isFallback?: boolean;
}

/** One with no mistakes. */
export interface Entity extends Bound {
  readonly contract: Contract;
}

/** What a name in a relationship or in lineage stands for. At least one of the two is set. */
export interface Target {
  readonly declaration?: Bound;
  readonly entry?: Entry;
}

/** An asset, with its contract if it has one, or an entity that the catalog has no entry for. */
export interface KnownTable {
  /** As in SQL. */
  readonly name: string;
  readonly entry?: Entry;
  readonly declaration?: Bound;
  readonly contract?: Contract;
}

/** What an entry still knows of a product whose manifest has gone, so that its checks fail and do not vanish. */
function contractFromEntry({ name, owner, declared = [], inputs = [] }: Entry): Contract {
  const fields = declared.map(
    ({ name, type }): Field => ({ name, data_type: type, is_nullable: true, null_expectation: 'common' }),
  );
  return {
    entity: name,
    owner: owner ?? NO_OWNER,
    sources: { lakehouse: { table: name } },
    lineage: { upstream: [...inputs] },
    fields,
  };
}

/** A contract that was generated from another file, so a problem in it has no line, and `fix` says where to change it. */
function generated(file: string, contract: Contract, fix: string): Omit<Declaration, 'spelling'> {
  const locate: Declaration['locate'] = ({ path, message }) => ({
    file: shortPath(file),
    line: null,
    path: pathText(path),
    message: `${message} ${fix}`,
  });
  return { file, outline: contract, contract, locate };
}

export function manifestFileOf({ workspace }: Catalog, { origin }: Entry): string {
  return joinPath(workspace.absolute(placeOf(origin)), MANIFEST_FILE);
}

/** A product's contract with the names that this catalog has for it and for the major versions that it was made from. */
function inCatalogTerms(catalog: Catalog, entry: Entry, contract: Contract): Contract {
  const named = (input: string): string => inputName(catalog, entry.madeFrom, input);
  const { sources, lineage, relationships } = contract;
  return {
    ...contract,
    ...(entry.product && {
      entity: entry.name,
      sources: { ...sources, lakehouse: { ...sources?.lakehouse, table: entry.name } },
    }),
    ...(entry.deprecated && entry.product && { deprecated: entry.deprecated }),
    lineage: { ...lineage, upstream: lineage.upstream.map(named) },
    ...(relationships && {
      relationships: relationships.map((one) => ({ ...one, target_table: named(one.target_table) })),
    }),
  };
}

/** `text` is the product's manifest, if that is there and can be used. */
async function productDeclaration(
  catalog: Catalog,
  entry: Entry,
  text: string | undefined,
  stored?: Contract,
): Promise<Bound> {
  const { parseManifest } = await import('@cadastre/contract/manifest');
  const file = manifestFileOf(catalog, entry);
  const contract =
    text === undefined ? (stored ?? contractFromEntry(entry)) : parseManifest(text, shortPath(file)).contract;
  const fix = "Change the product's definition, and publish it again.";
  return {
    spelling: 'product',
    ...generated(file, inCatalogTerms(catalog, entry, contract), fix),
    entry,
    isFallback: text === undefined,
  };
}

function storedDeclaration({ workspace }: Catalog, entry: Entry, contract: Contract): Bound {
  const fix = `Change the entity file of ${contract.entity} where it is kept, and run "cadastre build" there.`;
  return {
    spelling: 'entity',
    ...generated(workspace.statePath('catalog.json'), contract, fix),
    entry,
    isFallback: true,
  };
}

export function problemsFailure(problems: readonly Diagnostic[]): InputError {
  const lines = problems.slice(0, MOST_SHOWN).map(diagnosticText);
  if (problems.length > MOST_SHOWN) lines.push(`… and ${count(problems.length - MOST_SHOWN, 'more problem')}.`);
  return new InputError(lines.join('\n'));
}

/**
 * Every contract of a workspace, in whichever spelling. An asset's contract is its entity file, or else its manifest,
 * or else the one stored with a shared catalog.
 */
export class Contracts {
  readonly declarations: Bound[] = [];
  /** Those, and the ones that give way to another for the same table or name. */
  readonly written: Bound[] = [];
  /** Mistakes that make a file unusable. */
  readonly problems: Diagnostic[] = [];
  /** Products whose manifests have been damaged since the last build. That stops no work on other tables. */
  readonly unusable = new Map<Entry, Diagnostic>();
  readonly warnings: Diagnostic[] = [];
  readonly notCarried: Diagnostic[] = [];
  /** The catalog is shared, and this machine has none of the entity files. */
  isSecondHand = false;
  private readonly byName = new Map<string, Bound>();
  private readonly byEntry = new Map<Entry, Bound>();

  private constructor(readonly catalog: Catalog) {}

  /** `products` limits the manifests that are opened. */
  static async read(catalog: Catalog, products: readonly Entry[] = catalog.entries): Promise<Contracts> {
    const contracts = new Contracts(catalog);
    const files = await readEntityFiles(catalog.workspace, readConfig(catalog.workspace).entities);
    for (const problem of files.problems) contracts.problems.push(problem);
    for (const loss of files.notCarried) contracts.notCarried.push(loss);
    for (const declaration of files.declarations) {
      const { sources } = declaration.outline;
      const table = assetNameIn(sources);
      const [entry, other] = table === undefined ? [] : catalog.named(table);
      // A name that dbt only suggests does not put an entity in the place of a product's own contract.
      const isTied = !other && (sources?.lakehouse !== undefined || entry?.origin.kind === 'lake');
      contracts.add({ ...declaration, entry: isTied ? entry : undefined });
    }
    const stored = new Map(catalog.contracts);
    // A server may have the database and none of the entity files.
    const lacksFiles = files.declarations.length + files.problems.length === 0;
    contracts.isSecondHand = lacksFiles && catalog.copyOf !== undefined;
    for (const entry of products) {
      const contract = stored.get(entry.name);
      if (entry.origin.kind === 'package') await contracts.addProduct(entry, contract);
      else if (contract && lacksFiles) contracts.add(storedDeclaration(catalog, entry, contract));
    }
    return contracts;
  }

  /** As `read`, but throws one error with every mistake in the files. */
  static async require(catalog: Catalog, products?: readonly Entry[]): Promise<Contracts> {
    const contracts = await Contracts.read(catalog, products);
    if (contracts.problems.length > 0) throw problemsFailure(contracts.problems);
    return contracts;
  }

  get entities(): Entity[] {
    return this.declarations.filter((declaration): declaration is Entity => declaration.contract !== undefined);
  }

  /** The assets in name order, and then the other entities. */
  get tables(): KnownTable[] {
    const assets = this.catalog.entries.map((entry) => ({ name: entry.name, entry, declaration: this.of(entry) }));
    const taken = new Set(this.catalog.names.map(fold));
    const nameOf = (one: Entity): string =>
      // A dbt model may have the name of a table that it reads.
      (taken.has(fold(tableNameOf(one))) && dbtOriginOf(one.contract.sources)?.node) || tableNameOf(one);
    const others = this.entities.flatMap((one) => (one.entry ? [] : { name: nameOf(one), declaration: one }));
    return [...assets, ...others].map((table) => ({ ...table, contract: table.declaration?.contract }));
  }

  /** Of entities and of assets. */
  get names(): string[] {
    return [...new Set([...this.declarations.flatMap(({ outline }) => outline.entity ?? []), ...this.catalog.names])];
  }

  of(entry: Entry): Bound | undefined {
    return this.byEntry.get(entry);
  }

  /** An entity's name comes before an asset's. */
  target(name: string): Target | undefined {
    const declaration = this.byName.get(fold(name));
    if (declaration) return { declaration, entry: declaration.entry };
    const [entry, other] = this.catalog.named(name);
    return entry && !other ? { declaration: this.of(entry), entry } : undefined;
  }

  entity(name: string): Entity {
    const target = this.target(name);
    if (target?.declaration?.contract) return target.declaration as Entity;
    if (target) throw new InputError(`${name} has no contract. Write one with "cadastre entity draft ${name}".`);
    throw new InputError(`Unknown entity "${name}". ${suggest(name, this.names)}`);
  }

  private async addProduct(entry: Entry, stored?: Contract): Promise<void> {
    const file = manifestFileOf(this.catalog, entry);
    const text = entry.packageFault ? undefined : readIfPresent(file);
    const message = `This is gone, so only the columns of ${entry.name} are checked. Publish it again, or run "cadastre build".`;
    if (text === undefined && !stored && !entry.packageFault)
      this.warnings.push({ file: shortPath(file), line: null, path: '', message });
    try {
      this.add(await productDeclaration(this.catalog, entry, text, stored));
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      this.unusable.set(entry, diagnosticOf(file, error));
      this.add(await productDeclaration(this.catalog, entry, undefined, stored));
    }
  }

  private add(declaration: Bound): void {
    this.written.push(declaration);
    const { entry, outline, spelling } = declaration;
    const sameTable = entry && this.byEntry.get(entry);
    const sameName = this.byName.get(fold(outline.entity ?? ''));
    const table = ['sources', 'lakehouse', 'table'];
    if (sameTable && spelling === 'product') {
      const message = `${entry.name} is a product with a contract of its own. This file is checked in its place.`;
      this.warnings.push(sameTable.locate({ path: table, message }));
    } else if (sameName) {
      const [here, there] = spelling === 'product' ? [sameName, declaration] : [declaration, sameName];
      const message = `${shortPath(there.file)} has the name ${outline.entity} too. Rename one.`;
      this.problems.push(here.locate({ path: ['entity'], message }));
    } else if (sameTable) {
      const message = `${shortPath(sameTable.file)} describes ${entry.name} too. Keep one contract for a table.`;
      this.problems.push(declaration.locate({ path: table, message }));
    } else {
      this.declarations.push(declaration);
      if (outline.entity) this.byName.set(fold(outline.entity), declaration);
      if (entry) this.byEntry.set(entry, declaration);
      for (const { name, not_carried = [] } of declaration.contract?.fields ?? []) {
        const at = { file: shortPath(declaration.file), line: null, path: `${outline.entity}.${name}` };
        for (const what of not_carried) this.notCarried.push({ ...at, message: `${what} is no part of the contract` });
      }
    }
  }
}

/** The name under which an entity's rows are queried. */
export function tableNameOf({ entry, contract }: Entity): string {
  return entry?.name ?? contract.sources?.lakehouse?.table ?? contract.entity;
}
