import { isDeepStrictEqual as same } from 'node:util';
import { problemsFailure } from '@cadastre/catalog/contracts/contracts';
import { readDeclarations, sourceAt, textAt } from '@cadastre/catalog/contracts/declarations';
import type { Declaration, Diagnostic } from '@cadastre/catalog/contracts/entity-files';
import type { Contract, Field } from '@cadastre/contract/contract';
import { dbtOriginOf } from '@cadastre/contract/dbt/origin';
import { InputError } from '@cadastre/core/errors';
import { indentedJson, jsonText, type Metadata } from '@cadastre/core/json';
import { clipped, fold } from '@cadastre/core/text';
import { shortPath } from '@cadastre/system/paths';
import { EditableYaml } from '../yaml-edit.ts';
import { yamlDocument, yamlText } from '../yaml-output.ts';
import type { Imported } from './lock-file.ts';
import { blankBase, itemKey, mergeEntity, writtenBy } from './merge.ts';

/** What an import makes of one entity file. */
export interface Outcome {
  readonly file: string;
  /** Left out if the file stays as it is. */
  readonly text?: string;
  readonly contract: Contract;
  readonly imported: Imported;
  readonly conflicts: readonly Diagnostic[];
  readonly review: readonly string[];
}

/** As the lock file gives it back. */
export const asStored = (value: object): Metadata => JSON.parse(JSON.stringify(value));

function validContract(file: string, text: string): Contract {
  const { declarations, problems } = readDeclarations(file, sourceAt(file, text));
  const contract = declarations[0]?.contract;
  if (contract) return contract;
  const { message } = problemsFailure(problems.map((problem) => ({ ...problem, line: null })));
  throw new InputError(
    `Nothing was imported, because this file would have a mistake. Correct it there or in dbt.\n${message}`,
  );
}

/** The file with what dbt gives, and nothing else. */
export function writtenAnew(file: string, dbt: Metadata, earlier?: string): Outcome {
  const text = /\.json$/i.test(file) ? `${indentedJson(dbt)}\n` : yamlText(yamlDocument(dbt));
  const outcome = { file, contract: validContract(file, text), imported: { dbt }, conflicts: [], review: [] };
  return text === earlier ? outcome : { ...outcome, text };
}

export function updated({ file, outline, contract }: Declaration, dbt: Metadata, last: Imported | undefined): Outcome {
  const unchanged = { file, contract: contract as Contract, conflicts: [], review: [] };
  if (last && same(last.dbt, dbt)) return { ...unchanged, imported: last };
  const [shown, earlier] = [shortPath(file), textAt(file)];
  const yaml = new EditableYaml(shown, earlier);
  const ours = yaml.data as Metadata;
  const before = last?.before ?? (dbtOriginOf(outline.sources) ? undefined : asStored(writtenBy(ours)));
  const { merged, conflicts, review } = mergeEntity({ base: last?.dbt ?? blankBase(dbt), ours, theirs: dbt, before });
  const isJson = /\.json$/i.test(file) && !same(merged, ours);
  const text = isJson ? `${indentedJson(merged)}\n` : yaml.with(merged, itemKey);
  if (text === undefined)
    throw new InputError(
      `Nothing was imported, because ${shown} cannot be edited safely. Write out its anchors and aliases, and indent its wrapped lines.`,
    );
  return {
    ...unchanged,
    ...(text !== earlier && { text, contract: validContract(file, text) }),
    imported: { dbt, before },
    review,
    conflicts: conflicts.map(({ path, theirs }) => ({
      file: shown,
      line: null,
      path,
      message: `dbt has ${theirs === undefined ? 'removed it' : clipped(jsonText(theirs), 200)}`,
    })),
  };
}

/** Whether a file holds nothing but what the last import wrote. */
export function isUntouched({ file }: Declaration, { dbt, before }: Imported): boolean {
  const yaml = new EditableYaml(shortPath(file), textAt(file));
  return before === undefined && same(yaml.data, dbt) && !yaml.hasComments;
}

function checksOn({ is_nullable, null_expectation, unique, logical_type, constraints }: Partial<Field> = {}): string[] {
  const nulls = is_nullable === false || (null_expectation ?? 'common') !== 'common';
  const own = Object.entries({ nulls, unique, type: is_nullable !== undefined && logical_type !== 'any' });
  return [...own.flatMap(([kind, isThere]) => (isThere ? kind : [])), ...Object.keys(constraints ?? {})];
}

/** The folded names of the columns on which people have critical checks. A test that only warns must not soften those. */
export function criticalColumns({ contract }: Declaration, last: Imported | undefined): Set<string> {
  const fieldsOf = (entity?: Metadata): Map<string, Field> =>
    new Map(((entity?.fields ?? []) as Field[]).map((field) => [itemKey(field), field]));
  const [given, before] = [fieldsOf(last?.dbt), fieldsOf(last?.before)];
  const isCritical = (field: Field): boolean => {
    const [dbt, earlier] = [given, before].map((fields) => checksOn(fields.get(fold(field.name))));
    return (
      field.severity === undefined && checksOn(field).some((kind) => !dbt?.includes(kind) || earlier?.includes(kind))
    );
  };
  return new Set(contract?.fields.filter(isCritical).map(({ name }) => fold(name)));
}
