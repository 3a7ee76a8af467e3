// An input of the cached build. _metadata holds check results, so a build from before the last check must not be restored.
import { statSync } from 'node:fs';

const history = statSync(new URL('../../.cadastre/history/checks.duckdb', import.meta.url), { throwIfNoEntry: false });
console.log(history?.mtimeMs ?? 'none');
