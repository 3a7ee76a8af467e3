import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
// biome-ignore lint/style/noRestrictedImports: The pages describe the command, and nothing that ships imports this package.
import { createProgram } from '@cadastre/cli/program';
import { commandsReference } from './commands.ts';
import { configJsonSchema, entityJsonSchema } from './json-schemas.ts';
import { keysReference } from './keys.ts';
import { libraryReference } from './library.ts';
import { withGeneratedPart } from './markdown.ts';

export const REPOSITORY = fileURLToPath(new URL('../../..', import.meta.url));

const page = (part: () => string) => (file: string) =>
  withGeneratedPart(file, readFileSync(join(REPOSITORY, file), 'utf8'), part());

const WRITERS = {
  'schemas/cadastre.schema.json': () => JSON.stringify(configJsonSchema(), null, 2),
  'schemas/entity.schema.json': () => JSON.stringify(entityJsonSchema(), null, 2),
  'docs/reference/commands.md': page(() => commandsReference(createProgram())),
  'docs/reference/configuration.md': page(() => keysReference(configJsonSchema())),
  'docs/reference/entity-files.md': page(() => keysReference(entityJsonSchema())),
  'docs/reference/library.md': page(() => libraryReference(REPOSITORY, createProgram())),
};

export const GENERATED_FILES = Object.keys(WRITERS) as (keyof typeof WRITERS)[];

/** What a file should hold, laid out as the linter demands. */
export function generate(file: keyof typeof WRITERS): string {
  const biome = join(REPOSITORY, 'node_modules/@biomejs/biome/bin/biome');
  return execFileSync(process.execPath, [biome, 'format', `--stdin-file-path=${file}`], {
    cwd: REPOSITORY,
    input: WRITERS[file](file),
    encoding: 'utf8',
  });
}
