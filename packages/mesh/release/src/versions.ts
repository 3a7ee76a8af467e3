import { existsSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { packageAt } from '@cadastre/catalog/products/found';
import { manifestsAt } from '@cadastre/catalog/scan/manifests';
import type { Contract } from '@cadastre/contract/contract';
import { type Manifest, parseManifest } from '@cadastre/contract/manifest';
import { filesFolder, MANIFEST_FILE, PUBLISHED_FOLDER } from '@cadastre/contract/package-layout';
import { contractsIn } from '@cadastre/contract/read-contracts';
import { InputError, messageOf } from '@cadastre/core/errors';
import { YamlSource } from '@cadastre/core/yaml';
import { decodeText } from '@cadastre/system/decode';
import { readText } from '@cadastre/system/files';
import { list, type ReadEntry } from 'tar';

/** One asset as one side of a comparison has it. */
export interface Version {
  readonly name: string;
  readonly contract: Contract;
  readonly manifest?: Manifest;
  /** The folder that its files should be in. */
  readonly filesAt?: string;
}

export interface Side {
  readonly versions: readonly Version[];
  readonly package?: Manifest['package'];
  /** What the document says that a contract has no place for, and that is therefore not compared. */
  readonly notCarried: readonly string[];
}

const IN_TARBALL = new RegExp(`^[^/]+/(package\\.json|${PUBLISHED_FOLDER}/[^/]+/${MANIFEST_FILE})$`);

/** Only the manifests are read, and nothing is unpacked. */
function sideInTarball(path: string): Side {
  const texts = new Map<string, Buffer[]>();
  const onReadEntry = (entry: ReadEntry): void => {
    const pieces: Buffer[] = [];
    texts.set(entry.path, pieces);
    entry.on('data', (piece) => pieces.push(piece));
  };
  let own: Manifest['package'];
  try {
    list({ file: path, sync: true, strict: true, filter: (name) => IN_TARBALL.test(name), onReadEntry });
    const [, pieces] = [...texts].find(([name]) => name.endsWith('/package.json')) ?? [];
    const { name, version } = JSON.parse(decodeText(Buffer.concat(pieces ?? [])));
    own = { name, version };
  } catch (error) {
    throw new InputError(`${path} is not a package's tarball: ${messageOf(error)}. Make it with "npm pack".`);
  }
  const manifests = [...texts].flatMap(([name, pieces]) =>
    name.endsWith(MANIFEST_FILE) ? parseManifest(Buffer.concat(pieces).toString(), `${path}: ${name}`) : [],
  );
  if (manifests.length === 0) throw new InputError(`${path} holds no manifest. Give the tarball of a data product.`);
  const versions = manifests.map((manifest) => ({
    name: manifest.name,
    contract: manifest.contract,
    manifest,
    filesAt: manifest.store && filesFolder(manifest, ''),
  }));
  return { versions, package: own, notCarried: [] };
}

/** The assets in an entity file, an ODCS document, a manifest, a folder of manifests such as a package, or a tarball. */
export function sideAt(path: string): Side {
  if (!existsSync(path)) throw new InputError(`${path} is not there. Check the path.`);
  const isFile = statSync(path).isFile();
  if (isFile && /\.(tgz|tar|tar\.gz)$/i.test(path)) return sideInTarball(path);
  const text = isFile ? readText(path) : undefined;
  if (text === undefined || /^\s*\{[\s\S]*"formatVersion"/.test(text)) {
    const versions = manifestsAt(path).map(({ manifest, file }) => ({
      name: manifest.name,
      contract: manifest.contract,
      manifest,
      filesAt: filesFolder(manifest, dirname(file)),
    }));
    if (versions[0])
      return { versions, package: packageAt(path).package ?? versions[0].manifest.package, notCarried: [] };
    throw new InputError(`${path} holds no manifest. Run "cadastre publish" there, or give a contract's file.`);
  }
  const { contracts, notCarried } = contractsIn(new YamlSource(path, text));
  if (contracts.length === 0) throw new InputError(`${path} describes no table, so there is nothing to compare.`);
  return {
    versions: contracts.map((contract) => ({ name: contract.sources?.lakehouse?.table ?? contract.entity, contract })),
    notCarried,
  };
}
