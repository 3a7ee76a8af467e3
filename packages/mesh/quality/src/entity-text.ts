import { resolve } from 'node:path';
import type { Contract } from '@cadastre/contract/contract';
import { NO_OWNER } from '@cadastre/contract/owner';
import { InputError } from '@cadastre/core/errors';
import { type Path, pathText } from '@cadastre/core/problems';
import { wouldReplace } from '@cadastre/system/output-file';
import { shortPath } from '@cadastre/system/paths';
import { readConfig } from '@cadastre/workspace/config';
import { DEFAULT_ENTITIES } from '@cadastre/workspace/settings/schema';
import type { Workspace } from '@cadastre/workspace/workspace';
import { isScalar } from 'yaml';
import { yamlDocument, yamlText } from './yaml-output.ts';

export { yamlDocument, yamlText };

/** A value that was guessed, and that a person should look at. */
export interface Review {
  readonly path: Path;
  readonly why: string;
}

export interface EntityText {
  readonly entity: string;
  readonly text: string;
  readonly review: readonly string[];
}

export const standInDescription = (entity: string, kind = 'table'): string => `The ${kind} ${entity}`;

export const usualClassification = (isPersonal: boolean): string => (isPersonal ? 'confidential' : 'internal');

/** A contract as a valid entity file. What it lacks for that is filled in and marked. */
export function entityText(
  contract: Contract,
  guesses: readonly Review[] = [],
  hints: readonly string[] = [],
): EntityText {
  const { entity, description, owner, classification, ...rest } = contract;
  const isPersonal = contract.fields.some(({ is_pii }) => is_pii);
  const document = yamlDocument({
    entity,
    description: description || standInDescription(entity),
    owner,
    classification: classification ?? usualClassification(isPersonal),
    ...rest,
  });
  const reviews: Review[] = [
    ...(description ? [] : [{ path: ['description'], why: 'say what one row is' }]),
    ...(owner === NO_OWNER ? [{ path: ['owner'], why: 'name the team that answers for it' }] : []),
    ...(classification ? [] : [{ path: ['classification'], why: 'say who may see it' }]),
    ...guesses,
  ];
  for (const { path, why } of reviews) {
    const node = document.getIn(path, true);
    if (isScalar(node)) node.comment = ` review: ${why}`;
  }
  if (hints.length > 0) document.comment = hints.map((line) => ` ${line}`).join('\n');
  const label = (path: Path): string =>
    path[0] === 'fields' ? `${contract.fields[Number(path[1])]?.name}.${String(path[2])}` : pathText(path);
  return { entity, text: yamlText(document), review: reviews.map(({ path, why }) => `${label(path)}: ${why}`) };
}

/** Where a new entity file goes: in the first folder under `entities`. */
export function entityFolder(workspace: Workspace): string {
  const folder = readConfig(workspace).entities.find((place) => !/[*?{[]|\.(ya?ml|json)$/i.test(place));
  return resolve(workspace.root, folder ?? DEFAULT_ENTITIES);
}

/** A name comes from data or from another's document, so it is never taken as a path. */
export function fileNameOf(entity: string, extension = 'yaml'): string {
  return `${entity.replace(/[^\p{L}\p{N}_.-]|^\./gu, '_').slice(0, 100)}.${extension}`;
}

export function refuseToReplace(file: string): void {
  if (wouldReplace(file)) throw new InputError(`${shortPath(file)} exists already. Add --force to replace it.`);
}
