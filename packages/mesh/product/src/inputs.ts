import { dirname, join } from 'node:path';
import type { Catalog } from '@cadastre/catalog/catalog';
import { Contracts } from '@cadastre/catalog/contracts/contracts';
import { diagnosticText } from '@cadastre/catalog/contracts/entity-files';
import { wholeAsset } from '@cadastre/catalog/drift/current';
import { openCatalog } from '@cadastre/catalog/open';
import { markedIn } from '@cadastre/catalog/privacy/marks';
import { PrivacyPolicy } from '@cadastre/catalog/privacy/policy';
import { surveyFingerprint } from '@cadastre/catalog/products/behind';
import { type FoundProduct, productNamed } from '@cadastre/catalog/products/found';
import { looseJson } from '@cadastre/catalog/products/loose-json';
import type { Column } from '@cadastre/contract/columns';
import type { Contract } from '@cadastre/contract/contract';
import type { InputVersion, Manifest } from '@cadastre/contract/manifest';
import { filesFolder } from '@cadastre/contract/package-layout';
import { CadastreError, InputError } from '@cadastre/core/errors';
import { fold } from '@cadastre/core/text';
import { fileIndexOf } from '@cadastre/cost/file-index';
import type { Engine } from '@cadastre/lake/query/engine';
import type { Surveyed } from '@cadastre/lake/survey/survey-path';
import { digestOf } from '@cadastre/lake/tables/digest';
import { withdrawalOf } from '@cadastre/lake/tables/product/withdrawal';
import { openTarget } from '@cadastre/quality/checks/open';
import { openRuleTable } from '@cadastre/quality/checks/rule-tables';
import { entityOf, type Related, type Surroundings } from '@cadastre/quality/gate';
import { openStorage } from '@cadastre/storage/schemes';
import { readConfig } from '@cadastre/workspace/config';
import { Workspace } from '@cadastre/workspace/workspace';
import type { Plan } from './plan.ts';
import { partsOf, refuseLost, tableOf } from './versions/parts.ts';

export interface ResolvedInput {
  readonly version: InputVersion;
  /** It changes whenever the rows may have. */
  readonly digest: string;
  readonly columns: readonly Column[];
  readonly contract?: Contract;
  /** By its own contract, or by a mark in this workspace. */
  readonly personal: readonly string[];
  open(): Promise<Surveyed>;
}

export interface ProductTable {
  readonly manifest: Manifest;
  open(): Promise<Surveyed>;
}

/** The tables that a publish can see: the package's own new versions, then the workspace's products, then those that the package depends on, then the catalog. */
export class KnownTables {
  private readonly own = new Map<string, ProductTable>();

  /** `folder` is that of the package that is being published. */
  constructor(
    private readonly workspace: Workspace | undefined,
    private readonly folder: string,
  ) {}

  add(table: ProductTable): void {
    this.own.set(fold(table.manifest.name), table);
  }

  /** Those of a product's inputs that are tables. */
  async inputsOf(engine: Engine, { contract, product }: Plan): Promise<ResolvedInput[]> {
    const inputs: ResolvedInput[] = [];
    const catalog = contract.lineage.upstream.length > 0 ? await this.catalog() : undefined;
    const policy = catalog && PrivacyPolicy.of(await Contracts.read(catalog), 'operator');
    for (const name of new Set(contract.lineage.upstream)) {
      const [published, target] = [this.product(name, 'sql' in product.rows), policy?.contracts.target(name)];
      const privacy = target && policy?.table(target);
      if (published) {
        const { fingerprint, package: own, contract: theirs, survey } = published.manifest;
        // The catalog's marks on a product may be those of the version before, so only those of entity files are added.
        const written =
          policy?.contracts.written.filter(
            ({ entry, spelling }) => entry && entry === target?.entry && spelling !== 'product',
          ) ?? [];
        inputs.push({
          version: { name, version: own?.version ?? null, fingerprint },
          digest: fingerprint,
          columns: survey.columns,
          contract: theirs,
          personal: [{ outline: theirs }, ...written].flatMap(markedIn),
          open: () => published.open(),
        });
      } else if (catalog?.named(name).length) {
        const [mistake] = privacy?.marks.problems ?? [];
        if (mistake)
          throw new InputError(
            `${diagnosticText(mistake)}\nUntil that is corrected, it is not known which columns of ${name} are personal.`,
          );
        const marks = { contract: target?.declaration?.contract, personal: privacy?.marks.personal ?? [] };
        inputs.push({ ...(await catalogued(engine, catalog, name, 'sql' in product.rows)), ...marks });
      }
    }
    return inputs;
  }

  /** The tables that a product's relationships and rules may name. */
  async around(engine: Engine, { contract }: Manifest): Promise<Surroundings> {
    const catalog = contract.relationships?.length || contract.rules?.length ? await this.catalog() : undefined;
    const contracts = catalog && (await Contracts.read(catalog));
    const policy = contracts && PrivacyPolicy.of(contracts, 'operator');
    const ruleTable: Surroundings['ruleTable'] = async (name) => {
      const product = this.product(name);
      if (!product) return policy && openRuleTable(policy, engine, name);
      const hasSecrets =
        product.manifest.contract.fields.some(({ is_pii }) => is_pii) || Boolean(policy?.named(name)?.hasSecrets);
      return { state: 'open', name, assets: [await product.open()], hasSecrets };
    };
    const related: Surroundings['related'] = (name) => {
      const [product, target] = [this.product(name), contracts?.target(name)];
      const withholds = (column: string): boolean => Boolean(target && policy?.table(target).withholds(column));
      if (product) {
        const open: Related['open'] = async () => ({ state: 'open', ...(await product.open()) });
        return { target: { declaration: entityOf(product.manifest.contract) }, withholds, open };
      }
      return catalog && target && { target, withholds, open: () => openTarget(catalog, engine, target) };
    };
    return { related, ruleTable };
  }

  /** Where the files of a product of another package are. */
  folderOf(name: string): string | undefined {
    const found = this.installed(name, false);
    return found && filesFolder(found.manifest, dirname(found.file));
  }

  private async catalog(): Promise<Catalog | undefined> {
    return this.workspace && openCatalog(this.workspace);
  }

  private installed(name: string, isRead: boolean): FoundProduct | undefined {
    const config = this.workspace && readConfig(this.workspace);
    const locations = isRead ? (config?.locations.map((one) => this.workspace?.absolute(one) ?? one) ?? []) : undefined;
    const listed = this.workspace && config && productNamed(this.workspace, { ...config, locations }, name);
    const { dependencies, devDependencies, peerDependencies } = looseJson(join(this.folder, 'package.json'));
    const packages = Object.keys(Object.assign({}, dependencies, devDependencies, peerDependencies));
    return listed ?? productNamed(new Workspace(this.folder), { packages, ignore: [], locations }, name);
  }

  private product(name: string, isRead = true): ProductTable | undefined {
    const own = this.own.get(fold(name));
    const found = !own && this.installed(name, isRead);
    if (!found) return own;
    const [manifest, { file }] = [{ ...found.manifest, package: found.package }, found];
    const open = async (): Promise<Surveyed> => {
      const withdrawal = await withdrawalOf(manifest);
      if (withdrawal) throw new InputError(`${withdrawal}.`);
      const parts = await partsOf(manifest.survey, await openStorage(filesFolder(manifest, dirname(file))));
      refuseLost(manifest.name, parts, 'Publish it again, or install its package again.');
      return tableOf(manifest, parts);
    };
    return { manifest, open };
  }
}

/** A product that does not read an input through SQL can be published while that input is out of reach. */
async function catalogued(
  engine: Engine,
  catalog: Catalog,
  name: string,
  isRead: boolean,
): Promise<Omit<ResolvedInput, 'personal'>> {
  const entry = catalog.require(name);
  const table = await wholeAsset(catalog, entry, engine).catch((error) => {
    if (isRead || !(error instanceof CadastreError)) throw error;
  });
  const stored = entry.fingerprint ?? surveyFingerprint(catalog.surveyOf(entry));
  const fingerprint = entry.fingerprint ?? (table ? surveyFingerprint(table.survey) : stored);
  return {
    version: {
      name,
      version: entry.package?.version ?? null,
      fingerprint,
      catalogued: stored === fingerprint ? undefined : stored,
    },
    columns: (table?.survey ?? entry).columns,
    digest: `${fingerprint} ${table?.survey.readWith} ${table && digestOf(await fileIndexOf(table.survey).all())}`,
    open: async () => table as Surveyed,
  };
}
