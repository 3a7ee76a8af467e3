import { at, distinct, memoized } from '@cadastre/core/collections';
import { grouped } from '@cadastre/core/text';
import type { Access } from '../access.ts';
import { schemas, validated } from '../checks/inputs.ts';
import { DECLARED_FIELDS, type ParsedFile, parseNewFile } from '../checks/new-file.ts';
import { LIMITS } from '../checks/values.ts';
import type { Context } from '../context.ts';
import { type RecordProblem, RegistryError, refuseAny, refuseIfMany } from '../errors.ts';
import type { DeclareOptions, NewFile } from '../inputs.ts';
import { didOf, type RegistryFile } from '../model.ts';
import { asProblems, categoryViolations, requirementViolations } from '../rules.ts';
import { auditRow, type View } from '../store/change.ts';
import { type FoundFile, findFiles, numbered } from '../store/file-rows.ts';
import { type CheckedDeclaration, type Intake, nameOf } from '../store/intake.ts';
import { cycleLinks } from '../store/links.ts';
import type { Store } from '../store/store.ts';
import { ownedDataset } from './datasets.ts';
import { unknownFile } from './selection.ts';

const FIELDS = new Set(DECLARED_FIELDS);

export function problemWith(
  { index, file, hasOwnId }: ParsedFile,
  problem: Omit<RecordProblem, 'index'>,
): RecordProblem {
  return { index, did: didOf(file), ...(hasOwnId && { fid: file.fid }), ...problem };
}

/** By id and by DID, each record's place in the batch. One that repeats another is a problem. */
export function placesOf(candidates: readonly ParsedFile[], problems: RecordProblem[]): Map<string, number> {
  const places = new Map<string, number>();
  for (const candidate of candidates) {
    const { file, index } = candidate;
    const did = didOf(file);
    const key = places.has(did) ? 'name' : places.has(file.fid) ? 'fid' : undefined;
    if (key)
      problems.push(
        problemWith(candidate, {
          reason: 'invalid',
          key,
          message: 'An earlier record has this too. Remove or change one.',
        }),
      );
    else places.set(did, index).set(file.fid, index);
  }
  return places;
}

function checkParents(
  candidates: readonly ParsedFile[],
  places: Map<string, number>,
  stored: Map<string, FoundFile>,
  problems: RecordProblem[],
): void {
  const [parents, children]: [number[], number[]] = [[], []];
  for (const candidate of candidates) {
    for (const spec of candidate.parents) {
      const place = places.get(spec);
      if (place !== undefined) {
        parents.push(place);
        children.push(candidate.index);
      } else if (!stored.has(spec)) {
        refuseIfMany(problems);
        problems.push(
          problemWith(candidate, { reason: 'not_found', key: 'parents', value: spec, message: unknownFile(spec) }),
        );
      }
    }
  }
  const looped = new Set(cycleLinks(parents, children).map(([, child]) => child));
  for (const candidate of candidates.filter(({ index }) => looped.has(index))) {
    problems.push(
      problemWith(candidate, {
        reason: 'conflict',
        key: 'parents',
        message: 'The file would be its own ancestor. Remove a link of the cycle.',
      }),
    );
  }
}

async function storedFiles(view: View, intake: Intake, specs: readonly string[]): Promise<Map<string, FoundFile>> {
  const found = await findFiles(
    view,
    specs.filter((spec) => !intake.find(spec)),
  );
  for (const spec of specs) {
    const file = intake.find(spec);
    if (file) found.set(spec, file.row);
  }
  return found;
}

async function check(
  view: View,
  store: Store,
  access: Access,
  input: readonly NewFile[],
  { namespace, dataset: did }: DeclareOptions,
): Promise<CheckedDeclaration> {
  const dataset =
    did === undefined ? undefined : await ownedDataset(view, access, did, 'add', store.dataset.bind(store));
  const problems: RecordProblem[] = [];
  const reading = { namespace, user: access.user, isTrusted: access.isAdmin, fields: FIELDS };
  const candidates = input.flatMap((record, index) => {
    refuseIfMany(problems);
    return parseNewFile(record, index, reading, problems) ?? [];
  });
  const places = placesOf(candidates, problems);
  const stored = await storedFiles(
    view,
    store.intake,
    candidates.flatMap(({ file, hasOwnId, parents }) => [didOf(file), ...(hasOwnId ? [file.fid] : []), ...parents]),
  );
  const denialIn = memoized((name: string) => access.namespaceDenial(name));
  // MetaCat's client updates every file that the refusal names as existing.
  const existing: RecordProblem[] = [];
  for (const candidate of candidates) {
    refuseIfMany(problems);
    const { file, index } = candidate;
    const denial = denialIn(file.namespace);
    if (denial) problems.push(problemWith(candidate, { ...denial, key: 'namespace' }));
    const violations = [
      ...categoryViolations(view.definitions, file.metadata),
      ...(dataset ? requirementViolations(dataset, file.metadata) : []),
    ];
    problems.push(...asProblems(violations, index, file));
    for (const other of distinct([stored.get(didOf(file)) ?? [], stored.get(file.fid) ?? []].flat(), ({ no }) => no)) {
      const key = didOf(other) === didOf(file) ? 'name' : 'fid';
      existing.push(
        problemWith(candidate, {
          reason: 'exists',
          did: didOf(other),
          key,
          message: `A file with this ${key} exists already. Update it, or choose another.`,
        }),
      );
    }
  }
  checkParents(candidates, places, stored, problems);
  refuseAny([...problems, ...existing]);
  const files = candidates.map(({ file }) => file);
  return {
    files,
    dataset,
    parentsOf: (index) =>
      distinct(
        at(candidates, index).parents.map((spec) => nameOf(stored.get(spec) ?? at(files, places.get(spec) as number))),
        ({ fid }) => fid,
      ),
    numberedFrom(first) {
      const numberOf = (spec: string): number => stored.get(spec)?.no ?? first + (places.get(spec) as number);
      const details = { count: files.length, files: files.slice(0, 20).map(didOf) };
      return {
        files: numbered(files, first),
        links: candidates.flatMap(({ parents }, i) =>
          [...new Set(parents.map(numberOf))].map((parent) => [parent, first + i] as const),
        ),
        dataset: dataset?.id,
        audit: auditRow(access.user, 'files.declare', did ?? at(files, 0).namespace, details),
      };
    },
  };
}

export async function declare(
  context: Context,
  input: readonly NewFile[],
  given: DeclareOptions,
): Promise<RegistryFile[]> {
  let files: readonly RegistryFile[] = [];
  await context.declare(input?.length ?? 0, async (view, access) => {
    const options = validated(schemas.declareOptions, given, 'options');
    if (!Array.isArray(input) || input.length > LIMITS.batch) {
      throw new RegistryError(
        'invalid',
        `Give a list of up to ${grouped(LIMITS.batch)} files. For more, use "cadastre import".`,
      );
    }
    const checked = await check(view, context.parts.store, access, input, options);
    files = checked.files;
    return options.dryRun || files.length === 0 ? undefined : checked;
  });
  return [...files];
}
