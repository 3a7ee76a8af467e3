import type { Contract } from './contract.ts';
import { customProperties, fundamentalsOf, type Release, urlOf, type Written } from './odcs/write.ts';

export interface ProductRelease extends Release {
  /** The version of an input's contract, if the input has a contract. */
  readonly versionOf: (input: string) => string | undefined;
}

/** A product in the Open Data Product Standard. Its ports name contracts by the ids that `writeOdcs` gives them. */
export function writeOdps(contract: Contract, { version, partitionKey = [], versionOf }: ProductRelease): Written {
  const { entity, description, lineage } = contract;
  const ports = lineage.upstream.flatMap((name) => {
    const inputVersion = versionOf(name);
    return inputVersion === undefined ? [] : { name, version: inputVersion, contractId: name };
  });
  const others = lineage.upstream.filter((name) => versionOf(name) === undefined);
  const document = {
    apiVersion: 'v1.0.0',
    kind: 'DataProduct',
    ...fundamentalsOf(contract, version),
    // This standard has no channel without a URL.
    ...(!urlOf(contract.contact ?? '') && { support: undefined }),
    inputPorts: ports,
    outputPorts: [
      {
        name: entity,
        description,
        type: 'tables',
        version,
        contractId: entity,
        inputContracts: ports.map((port) => ({ id: port.contractId, version: port.version })),
        customProperties: customProperties({ partitionKey: partitionKey.length ? partitionKey : undefined }),
      },
    ],
    customProperties: customProperties({
      classification: contract.classification,
      inputsWithoutContract: others.length ? others : undefined,
    }),
  };
  const notCarried = [
    `${entity}: columns, constraints, relationships and freshness belong in the ODCS contract that the output port names`,
    ...others.map((name) => `${entity}: the input ${name} has no contract, so it is a custom property and no port`),
  ];
  return { document, notCarried };
}
