import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { GENERATED_FILES, generate, REPOSITORY } from './generate.ts';

for (const file of GENERATED_FILES) {
  const path = join(REPOSITORY, file);
  const text = generate(file);
  if (text === readFileSync(path, 'utf8')) continue;
  writeFileSync(path, text);
  console.log(`Wrote ${file}`);
}
