import { existsSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { CadastreError, InputError, messageOf } from '@cadastre/core/errors';
import type { Path } from '@cadastre/core/problems';
import { readText } from '@cadastre/system/files';
import { shortPath } from '@cadastre/system/paths';
import { createJiti } from 'jiti';
import * as zod from 'zod';
import * as define from './define.ts';

export const FILE_NAMES = ['', 'src/'].flatMap((folder) =>
  ['ts', 'mts', 'js', 'mjs'].map((end) => `${folder}product.${end}`),
);

export interface ProductModule {
  /** The package's folder: paths in the product are relative to it, and it is published there. */
  readonly folder: string;
  /** The file is the package's own product file, so it defines everything that the package publishes. */
  readonly isMain: boolean;
  readonly definitions: readonly unknown[];
  placeOf(path: Path, definition: unknown): string;
}

export function locate(target: string): { file: string; folder: string } {
  const stats = statSync(target, { throwIfNoEntry: false });
  if (stats?.isFile()) {
    const parent = dirname(target);
    return { file: target, folder: basename(parent) === 'src' ? dirname(parent) : parent };
  }
  const file = FILE_NAMES.map((name) => join(target, name)).find(existsSync);
  if (file) return { file, folder: target };
  throw new InputError(
    `${shortPath(target)} ${stats ? 'has no product.ts or src/product.ts' : 'is not there'}. ` +
      'Give the folder of a product, or the file whose default export is defineProduct({ … }).',
  );
}

/** The line that most likely holds a path: the first with its key, after the product's name if that can be found. */
function lineOf(source: string, path: Path, name: unknown): number {
  const lines = source.split('\n');
  const start = Math.max(
    0,
    lines.findIndex((line) => /\bname\s*:/.test(line) && line.includes(String(name))),
  );
  const key = String(path[0] === 'schema' ? (path[1] ?? path[0]) : (path[0] ?? 'defineProduct('));
  const hasKey = (line: string): boolean => line.replace(/['"]/g, '').includes(`${key}:`);
  const found = [lines.findIndex((line, i) => i >= start && hasKey(line)), lines.findIndex(hasKey), start];
  return (found.find((index) => index >= 0) ?? 0) + 1;
}

/** Runs a product's file, which may be TypeScript. It gets `library` as `cadastre`, so nothing need be installed beside it. */
export async function loadProducts(target: string, library: object = define): Promise<ProductModule> {
  const { file, folder } = locate(resolve(target));
  const jiti = createJiti(file, {
    moduleCache: false,
    virtualModules: { cadastre: library, '@cadastre/product': define, zod },
  });
  let exported: unknown;
  try {
    // Evaluated from its text, because Node's own loader would not find the modules above for a JavaScript file.
    const options = { filename: file, async: true, forceTranspile: true };
    exported = ((await jiti.evalModule(readText(file), options)) as { default?: unknown }).default;
  } catch (error) {
    if (error instanceof CadastreError) throw error;
    const trace = `${messageOf(error)}${(error as Error)?.stack}`;
    const line = /^:\d+/.exec(trace.split(file).find((part) => /^:\d/.test(part)) ?? '')?.[0] ?? '';
    throw new InputError(`${shortPath(file)}${line}: it could not be run: ${messageOf(error).split('\n')[0]?.trim()}`);
  }
  const definitions = [exported].flat();
  if (definitions.length === 0 || definitions.some((one) => Object.keys(one ?? {}).every((key) => key === 'default'))) {
    throw new InputError(`${shortPath(file)} exports no product. End it with: export default defineProduct({ … });`);
  }
  return {
    folder,
    isMain: FILE_NAMES.some((name) => join(folder, name) === file),
    definitions,
    placeOf: (path, definition) =>
      `${shortPath(file)}:${lineOf(readText(file), path, (definition as { name?: unknown }).name)}`,
  };
}
