// Generates MQL's parser from its grammar when that has changed.
import { readFileSync, statSync, writeFileSync } from 'node:fs';

const GRAMMAR = 'packages/model/mql/src/grammar.peggy';
const PARSER = 'packages/model/mql/src/grammar.generated.js';

if (statSync(GRAMMAR).mtimeMs > (statSync(PARSER, { throwIfNoEntry: false })?.mtimeMs ?? 0)) {
  const { default: peggy } = await import('peggy');
  writeFileSync(PARSER, peggy.generate(readFileSync(GRAMMAR, 'utf8'), { output: 'source', format: 'es' }));
}
