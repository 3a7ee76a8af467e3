import { existsSync, statSync } from 'node:fs';
import { manifestsAt } from '@cadastre/catalog/scan/manifests';
import type { Contract } from '@cadastre/contract/contract';
import type { Manifest } from '@cadastre/contract/manifest';
import { contractsIn } from '@cadastre/contract/read-contracts';
import { InputError } from '@cadastre/core/errors';
import { YamlSource } from '@cadastre/core/yaml';
import { readText } from '@cadastre/system/files';

/** One asset as one side of a comparison has it. */
export interface Version {
  readonly name: string;
  readonly contract: Contract;
  readonly manifest?: Manifest;
}

export interface Side {
  readonly versions: readonly Version[];
  /** What the document says that a contract has no place for, and that is therefore not compared. */
  readonly notCarried: readonly string[];
}

/** The assets in an entity file, an ODCS document, a manifest, or a folder of manifests such as a package. */
export function sideAt(path: string): Side {
  if (!existsSync(path)) throw new InputError(`${path} is not there. Check the path.`);
  const text = statSync(path).isFile() ? readText(path) : undefined;
  if (text === undefined || /^\s*\{[\s\S]*"formatVersion"/.test(text)) {
    const versions = manifestsAt(path).map(({ manifest }) => ({
      name: manifest.name,
      contract: manifest.contract,
      manifest,
    }));
    if (versions.length > 0) return { versions, notCarried: [] };
    throw new InputError(`${path} holds no manifest. Run "cadastre publish" there, or give a contract's file.`);
  }
  const { contracts, notCarried } = contractsIn(new YamlSource(path, text));
  if (contracts.length === 0) throw new InputError(`${path} describes no table, so there is nothing to compare.`);
  return {
    versions: contracts.map((contract) => ({ name: contract.sources?.lakehouse?.table ?? contract.entity, contract })),
    notCarried,
  };
}
