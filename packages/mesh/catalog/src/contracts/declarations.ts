import { statSync } from 'node:fs';
import { beyond, readEntity } from '@cadastre/contract/entity-file';
import { isStandard, pathInObject, readOdcs } from '@cadastre/contract/odcs/read';
import { ruleProblems } from '@cadastre/contract/rules';
import { once } from '@cadastre/core/collections';
import { InputError } from '@cadastre/core/errors';
import { type Path, type Problem, pathText } from '@cadastre/core/problems';
import { MAX_YAML_BYTES, YamlSource } from '@cadastre/core/yaml';
import { readText } from '@cadastre/system/files';
import { shortPath } from '@cadastre/system/paths';
import type { Declaration, Diagnostic, EntityFiles } from './entity-files.ts';

/** What a file says, as plain data that does not depend on where the file is. */
export interface Reading {
  /** `path` is where an ODCS document has the table. */
  readonly tables: readonly (Pick<Declaration, 'spelling' | 'outline' | 'contract'> & { readonly path?: Path })[];
  readonly problems: readonly Omit<Diagnostic, 'file'>[];
  readonly notCarried: readonly Omit<Diagnostic, 'file'>[];
}

function placed(source: YamlSource, { path, message }: Problem): Omit<Diagnostic, 'file'> {
  return { line: Number(source.place(path).split(':').at(-2)), path: pathText(path), message };
}

export function textAt(file: string): string {
  // UTF-16 takes two bytes for each character.
  if ((statSync(file, { throwIfNoEntry: false })?.size ?? 0) > 2 * MAX_YAML_BYTES)
    throw new InputError(`${shortPath(file)}: too large for a contract. Is it the right file?`);
  return readText(file);
}

export function sourceAt(file: string, text: string = textAt(file)): YamlSource {
  return new YamlSource(shortPath(file), text);
}

export function readingOf(source: YamlSource): Reading {
  const place = (problem: Problem) => placed(source, problem);
  if (isStandard(source)) {
    const { tables, problems, losses } = readOdcs(source);
    return {
      tables: tables.map(({ contract, path }) => ({ spelling: 'odcs', outline: contract, contract, path })),
      problems: problems.map(place),
      notCarried: losses.map(({ path, reason }) => place({ path, message: reason })),
    };
  }
  const { contract, outline, problems } = readEntity(source);
  const all = [...problems, ...beyond(problems, ruleProblems(outline))];
  const sound = all.length ? undefined : contract;
  return {
    tables: [{ spelling: 'entity', outline: sound ?? outline, contract: sound }],
    problems: all.map(place),
    notCarried: [],
  };
}

/** `parse` is called only if a later problem has to be given its line. */
export function declarationsOf(
  file: string,
  { tables, problems, notCarried }: Reading,
  parse: () => YamlSource,
): EntityFiles {
  const source = once(parse);
  const inFile = (one: Omit<Diagnostic, 'file'>): Diagnostic => ({ file: shortPath(file), ...one });
  const declarations = tables.map(
    ({ spelling, outline, contract, path }): Declaration => ({
      spelling,
      file,
      outline,
      contract,
      locate: (problem) =>
        inFile(placed(source(), path ? { ...problem, path: pathInObject(path, problem.path) } : problem)),
    }),
  );
  return { declarations, problems: problems.map(inFile), notCarried: notCarried.map(inFile) };
}

/** Reads an entity file or an ODCS document. It throws only if the file cannot be read as YAML. */
export function readDeclarations(file: string, source: YamlSource = sourceAt(file)): EntityFiles {
  return declarationsOf(file, readingOf(source), () => source);
}
