import { count } from '@cadastre/core/text';
import { command } from '../command.ts';
import { type Common, openCatalog, report, setExit, warn } from '../io.ts';
import { lossBlocks } from '../loss-report.ts';

export const validate = command('validate', 'Find every mistake in the contracts', [
  'validate',
  'validate --json',
]).action(async (options: Common) => {
  const [catalog, { validate }, { diagnosticText }] = await Promise.all([
    openCatalog(),
    import('@cadastre/quality/validate'),
    import('@cadastre/catalog/contracts/entity-files'),
  ]);
  const result = await validate(catalog);
  const { ok, entities, problems, warnings, notCarried } = result;
  for (const warning of warnings) warn(diagnosticText(warning));
  if (ok && entities === 0) warn('There is no contract yet. Write one with "cadastre entity draft <asset>".');
  report(options, result, () => [
    ...lossBlocks(notCarried),
    { items: problems.map(diagnosticText) },
    // Scripts match this line, so it has no singular.
    ok
      ? `OK -- ${entities} entities validated`
      : `FAILED -- ${count(problems.length, 'problem')} in ${count(new Set(problems.map(({ file }) => file)).size, 'file')}`,
  ]);
  setExit({ findings: !ok });
});
