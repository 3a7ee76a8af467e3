import { count, grouped } from '@cadastre/core/text';
import { command } from '../command.ts';
import { type Common, report } from '../io.ts';

export const calibrate = command('calibrate', 'Measure what opening a file costs on your storage', [
  'calibrate --save',
  'calibrate s3://bucket/lake/orders',
])
  .argument('[target]', "the asset, folder or bucket URL to time reads on; by default the workspace's largest asset")
  .option('--save', 'save the measured cost in cadastre.yaml, for later reports to use')
  .runs(async (cadastre, target: string | undefined, options: Common & { save?: boolean }) => {
    const result = await cadastre.calibrate(target, options);
    const { constant, low, high, storage, microsecondsPerFile: file, nanosecondsPerCell: cell } = result;
    report(options, result, () => [
      `On ${storage}, a file costs ${grouped(constant)} cells: from ${grouped(low)} to ${grouped(high)} in ` +
        `${count(result.rounds.length, 'round')}, reading ${count(result.filesRead, 'file')}.`,
      {
        head: ['Time for', 'In the engine', 'In storage'],
        rows: [
          ['a file, µs', file.engine, file.storage],
          ['a cell, ns', cell.engine, cell.storage],
        ],
      },
      { items: result.notes },
      result.saved ? 'Saved in cadastre.yaml.' : 'Add --save to use it in this workspace.',
    ]);
  });
