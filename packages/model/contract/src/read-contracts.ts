import { describeProblem } from '@cadastre/core/problems';
import type { YamlSource } from '@cadastre/core/yaml';
import type { Contract } from './contract.ts';
import { readEntity } from './entity-file.ts';
import { isStandard, readOdcs } from './odcs/read.ts';

/** The contracts of an entity file or an ODCS document, and what the document says that they do not. */
export function contractsIn(source: YamlSource): { contracts: Contract[]; notCarried: string[] } {
  if (!isStandard(source)) {
    const { contract, problems } = readEntity(source);
    if (!contract) throw source.error(problems);
    return { contracts: [contract], notCarried: [] };
  }
  const { tables, losses, problems } = readOdcs(source);
  if (problems.length > 0) throw source.error(problems);
  return {
    contracts: tables.map(({ contract }) => contract),
    notCarried: losses.map(({ path, reason }) => describeProblem({ path, message: reason }, source.place(path))),
  };
}
