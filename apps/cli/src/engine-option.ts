import { CadastreError } from '@cadastre/core/errors';
import type { EngineName } from '@cadastre/lake/query/row-source';
import type { Workspace } from '@cadastre/workspace/workspace';
import { Option } from 'commander';
import { EXIT, warn } from './io.ts';

export interface EngineChoice {
  readonly engine?: EngineName;
}

export function engineOption(): Option {
  return new Option('--engine <engine>', 'where scans run; by default as cadastre.yaml says, or duckdb').choices([
    'duckdb',
    'trino',
  ]);
}

/** After a change to the catalog of a workspace whose engine is Trino, brings the tables in step. Says if that went well. */
export async function keepEngineInStep(workspace: Workspace): Promise<boolean> {
  const { chosenEngine } = await import('@cadastre/trino/choose');
  if (chosenEngine(workspace) !== 'trino') return true;
  const [{ syncEngine }, { openCatalog }] = await Promise.all([
    import('@cadastre/trino/sync'),
    import('@cadastre/catalog/open'),
  ]);
  const failures = await syncEngine(await openCatalog(workspace)).then(
    ({ unchecked }) => unchecked.map(({ reason }) => reason),
    (error) => (error instanceof CadastreError ? [error.message] : Promise.reject(error)),
  );
  for (const failure of failures)
    warn(`${failure}\nThe catalog is changed, and Trino's tables lag until "cadastre engine sync" succeeds.`);
  if (failures.length > 0) process.exitCode = EXIT.unreachable;
  return failures.length === 0;
}
