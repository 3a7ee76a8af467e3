import { parseArgs } from 'node:util';
import { passes, verdictLines, verdicts, writeChangeset } from './gate.ts';
import { runMain } from './run.ts';

await runMain(async () => {
  const { values } = parseArgs({ options: { write: { type: 'boolean' } } });
  const all = await verdicts();
  console.log(all.flatMap(verdictLines).join('\n'));
  const refused = all.filter((verdict) => !passes(verdict));
  if (refused.length === 0) return 0;
  if (!values.write) {
    console.log(
      '\nAdd a changeset of that size with "npx changeset", or have it written: npm run release:check -- --write',
    );
    return 1;
  }
  for (const { product, diff } of refused) if (diff) console.log(`Wrote ${writeChangeset(product, diff)}`);
  return 0;
});
