import { randomBytes } from 'node:crypto';
import { appendFileSync } from 'node:fs';
import { inject } from 'vitest';

/** Names the tests' cluster in a `cadastre.yaml`, with a new schema, which is given back. */
export function useTrino({ configFile }: { configFile: string }, settings: object = {}): string {
  const schema = `test_${randomBytes(6).toString('hex')}`;
  appendFileSync(configFile, `\ntrino: ${JSON.stringify({ url: inject('trino').url, schema, ...settings })}\n`);
  return schema;
}
