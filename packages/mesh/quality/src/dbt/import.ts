import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { problemsFailure } from '@cadastre/catalog/contracts/contracts';
import { textAt } from '@cadastre/catalog/contracts/declarations';
import { type Declaration, entityFilesAt, readEntityFiles } from '@cadastre/catalog/contracts/entity-files';
import { openCatalog } from '@cadastre/catalog/open';
import type { Contract } from '@cadastre/contract/contract';
import { type DbtProject, readManifest } from '@cadastre/contract/dbt/manifest';
import { NO_OWNER } from '@cadastre/contract/owner';
import { count, fold } from '@cadastre/core/text';
import { changeFiles, type FileChange } from '@cadastre/system/change-files';
import { readIfPresent } from '@cadastre/system/files';
import { withLock } from '@cadastre/system/lock';
import { shortPath } from '@cadastre/system/paths';
import { readConfig } from '@cadastre/workspace/config';
import type { Workspace } from '@cadastre/workspace/workspace';
import { entityFolder, fileNameOf } from '../entity-text.ts';
import type { ImportedEntity, ImportOptions, ImportReport } from '../standards.ts';
import { type Imported, type Lock, lockFileOf, lockText, readLock } from './lock-file.ts';
import { originOf, type Placement, place } from './place.ts';
import { withRuleParser } from './rule-parser.ts';
import { type Translated, translate } from './translate.ts';
import { asStored, criticalColumns, isUntouched, type Outcome, updated, writtenAnew } from './update-file.ts';

type Result = Outcome & { readonly node: string; readonly isNew?: boolean };

/** Gives each new entity a file that no other has, also on a disk that ignores case. */
function fileChooser(folder: string): (entity: string) => string {
  const taken = new Set<string>();
  return (entity) => {
    const stem = join(folder, fileNameOf(entity, ''));
    let file = `${stem}yaml`;
    for (let copy = 2; taken.has(file.toLowerCase()) || existsSync(file); copy++) file = `${stem}${copy}.yaml`;
    taken.add(file.toLowerCase());
    return file;
  };
}

function resultOf(
  placement: Placement,
  { contract, review }: Translated,
  newFile: (entity: string) => string,
  force?: boolean,
): Result {
  const { table, file, last } = placement;
  const dbt = asStored(contract);
  const outcome = !file
    ? writtenAnew(newFile(contract.entity), dbt)
    : force
      ? writtenAnew(file.file, dbt, textAt(file.file))
      : updated(file, dbt, last);
  const guesses = outcome.text === undefined ? [] : review;
  return {
    ...outcome,
    node: table.node.id,
    isNew: !file,
    review: [...placement.review, ...guesses, ...outcome.review],
  };
}

function namesIn({ lineage, relationships = [] }: Contract): string[] {
  return [...lineage.upstream, ...(lineage.downstream ?? []), ...relationships.map(({ target_table }) => target_table)];
}

/** Takes what came from dbt out of the files whose nodes are gone. A file goes too, unless something in it is still needed. */
function retire(
  orphans: readonly Declaration[],
  lock: Lock,
  others: readonly Contract[],
): { kept: Result[]; removed: Declaration[] } {
  const emptied = orphans.flatMap((file) => {
    const node = originOf(file)?.node ?? '';
    const last = lock.nodes.get(node);
    if (!last) return [];
    const { entity, description, owner, classification, draft, sources } = last.dbt;
    const rest = asStored({
      entity,
      description,
      owner,
      classification,
      draft,
      sources,
      lineage: { upstream: [] },
      fields: [],
    });
    return { file, last, result: { ...updated(file, rest, last), node } };
  });
  const named = new Set([...others, ...emptied.map(({ result }) => result.contract)].flatMap(namesIn).map(fold));
  const [kept, removed]: [Result[], Declaration[]] = [[], []];
  for (const { file, last, result } of emptied) {
    const { entity, fields, sources } = result.contract;
    const reason =
      (!isUntouched(file, last) && 'it has what people wrote') ||
      (named.has(fold(entity)) && 'another contract names it') ||
      (sources?.lakehouse && fields.some(({ is_pii }) => is_pii) && 'it marks personal columns of its asset');
    if (reason)
      kept.push({ ...result, review: [`dbt no longer has ${result.node}. The file stays, because ${reason}`] });
    else removed.push(file);
  }
  return { kept, removed };
}

function entityOf({ contract, file, review, node, text, isNew }: Result): ImportedEntity {
  const change = isNew ? 'added' : text === undefined ? 'unchanged' : 'updated';
  return {
    entity: contract.entity,
    file: shortPath(file),
    review,
    node,
    change,
    table: contract.sources?.lakehouse?.table ?? null,
  };
}

async function importProject(
  workspace: Workspace,
  shown: string,
  project: DbtProject,
  options: ImportOptions,
): Promise<ImportReport> {
  const { force = false } = options;
  const lockFile = lockFileOf(workspace, project.name);
  const lock = readLock(lockFile);
  const chosen = options.output === undefined ? lock.folder : workspace.relative(resolve(options.output));
  const folder = chosen === undefined ? entityFolder(workspace) : resolve(workspace.root, chosen);
  const { entities: places } = readConfig(workspace);
  const own = [folder, resolve(workspace.root, lock.folder ?? folder)].filter((one) => existsSync(one));
  const { declarations, problems } = await readEntityFiles(workspace, [...places, ...own]);
  if (problems.length > 0) throw problemsFailure(problems);

  const { placements, orphans } = place(project, await openCatalog(workspace), declarations, lock, force);
  const owner = options.owner ?? lock.owner;
  const named = placements.map((one) => ({
    ...one,
    critical: one.file && !force ? criticalColumns(one.file, one.last) : undefined,
  }));
  const { contracts, losses } = await withRuleParser(lock, (faultIn) => translate(project, named, { owner, faultIn }));
  const newFile = fileChooser(folder);
  const current = placements.flatMap((one) => {
    const translated = contracts.get(one.table);
    return translated ? resultOf(one, translated, newFile, force) : [];
  });
  const touched = new Set([...current, ...orphans].map(({ file }) => file));
  const others = declarations.flatMap(({ file, contract }) => (contract && !touched.has(file) ? contract : []));
  const { kept, removed } = retire(orphans, lock, [...others, ...current.map(({ contract }) => contract)]);
  const results = [...current, ...kept];

  const nodes = new Map<string, Imported>(results.map(({ node, imported }) => [node, imported]));
  for (const { table, passedOver, last } of placements) if (passedOver && last) nodes.set(table.node.id, last);
  const text = lockText({ folder: chosen, owner, nodes });
  // The lock file goes last, so that the import after one that was killed still knows what that had to change.
  const changes: FileChange[] = [
    ...(existsSync(workspace.configFile) ? [] : [{ file: workspace.configFile, text: '' }]),
    ...results.flatMap(({ file, text }) => (text === undefined ? [] : { file, text })),
    ...removed.map(({ file }) => ({ file })),
    ...(text === readIfPresent(lockFile) ? [] : [{ file: lockFile, text }]),
  ];
  changeFiles(changes);

  const read = new Set(await entityFilesAt(workspace, places));
  const unread = results.filter(({ file }) => !read.has(file)).length;
  const unowned = results.filter(({ contract }) => contract.owner === NO_OWNER).length;
  const isLockLost =
    lock.nodes.size === 0 && !force && placements.some(({ file }) => originOf(file)?.project === project.name);
  return {
    entities: results.map(entityOf),
    notCarried: losses.map(({ node, reason }) => ({ file: shown, line: null, path: node, message: reason })),
    removed: removed.map(({ file, outline }) => ({ entity: outline.entity ?? '', file: shortPath(file) })),
    conflicts: results.flatMap(({ conflicts }) => conflicts),
    lockFile: shortPath(lockFile),
    warnings: [
      isLockLost &&
        `${shortPath(lockFile)} was not there, so the entity files were kept wherever they differ from dbt. Commit it with them.`,
      unread > 0 &&
        `No command reads ${count(unread, 'entity file')} in ${shortPath(folder)}. Add it to "entities" in cadastre.yaml.`,
      unowned > 0 &&
        `dbt names no owner for ${count(unowned, 'entity', 'entities')}. Give --owner, or set meta.owner in dbt.`,
    ].filter((warning) => warning !== false),
  };
}

/** Brings a workspace's entity files up to date with a dbt manifest: all of them, or none. */
export function importManifest(
  workspace: Workspace,
  file: string,
  text: string,
  options: ImportOptions,
): Promise<ImportReport> {
  const project = readManifest(shortPath(file), text);
  return withLock(workspace.root, () => importProject(workspace, shortPath(file), project, options));
}
