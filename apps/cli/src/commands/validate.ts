import { count } from '@cadastre/core/text';
import { command } from '../command.ts';
import { type Common, report, setExit } from '../io.ts';
import { lossBlocks } from '../loss-report.ts';

export const validate = command('validate', 'Find every mistake in the contracts', [
  'validate',
  'validate --json',
]).runs(async (cadastre, options: Common) => {
  const result = await cadastre.validate();
  const { ok, entities, problems, notCarried } = result;
  const { diagnosticText } = await import('@cadastre/catalog/contracts/entity-files');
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
